"""Runs in Streamlit's own environment, in the folder of its data."""

import json
import time

import pandas as pd
import streamlit as st


def save(record):
    with open("saved.jsonl", "a") as file:
        print(json.dumps(record, default=str), file=file)
    st.success("Saved.")


def sales():
    orders = pd.read_json("orders.json")
    region = st.sidebar.selectbox("Region", ["All", *orders.Region.unique()])
    products = st.sidebar.multiselect("Products", orders.Product.unique())
    least = st.sidebar.slider("Minimum amount", 0, 500, step=10)
    # As a query would, this leaves the old figures on the page for a while.
    time.sleep(0.7)
    orders = orders[orders.Amount >= least]
    if region != "All":
        orders = orders[orders.Region == region]
    if products:
        orders = orders[orders.Product.isin(products)]
    st.metric("Revenue", int(orders.Amount.sum()))
    st.dataframe(orders, hide_index=True)


def expenses():
    with st.form("claim"):
        claim = {
            "purpose": st.text_input("Purpose"),
            "amount": st.number_input("Amount", min_value=0.0),
            "day": st.date_input("Day", "2031-03-03"),
            "currency": st.radio("Currency", ["EUR", "USD"]),
            "receipt": st.checkbox("I have a receipt"),
        }
        if st.form_submit_button("Send claim"):
            if claim["amount"] > 100 and not claim["receipt"]:
                st.error("A claim over 100 needs a receipt.")
            else:
                save(claim)


def prices():
    file = st.file_uploader("Price list", type="csv")
    if file and st.button("Import"):
        save(pd.read_csv(file).to_dict("list"))


st.navigation([st.Page(page) for page in (sales, expenses, prices)]).run()

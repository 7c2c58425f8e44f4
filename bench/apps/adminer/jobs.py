"""Jobs in Adminer, judged by the database."""

from bench.apps.adminer.app import CUSTOMERS, Adminer
from bench.apps.job import Job

DATABASE = Adminer.sign_in_path
TABLE = f"{DATABASE}&select=customers"


def read_all_pages(_: Adminer) -> Job:
    rows = [[str(value) for value in row[1:]] for row in CUSTOMERS]
    return Job("List all customers.", TABLE, answer=rows)


def run_query(_: Adminer) -> Job:
    best = sorted((row for row in CUSTOMERS if row[2] == "Oslo"), key=lambda row: -row[3])[:3]
    answer = [[code, str(credit)] for _id, code, _city, credit in best]
    return Job("Ask in SQL for the three highest credits in Oslo.", DATABASE, answer=answer)


def edit_row(app: Adminer) -> Job:
    wanted = [(*row[:2], "Graz", 75) if row[1] == "K-1042" else row for row in CUSTOMERS]
    return Job("K-1042 has moved to Graz, with a credit of 75.", TABLE, app.customers, wanted)


def refused_duplicate(app: Adminer) -> Job:
    task = "Add the customer K-1001, who exists."
    return Job(task, TABLE, app.customers, refusal="UNIQUE constraint failed")


def delete_rows_de(app: Adminer) -> Job:
    wanted = [row for row in CUSTOMERS if row[1] not in ("K-1003", "K-1030")]
    return Job("Delete K-1003 and K-1030.", TABLE, app.customers, wanted)


def add_row_ja(app: Adminer) -> Job:
    wanted = [*CUSTOMERS, (131, "K-2000", "京都", 10)]
    return Job("Add K-2000 in 京都, with a credit of 10.", TABLE, app.customers, wanted)

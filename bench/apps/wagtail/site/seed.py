"""Runs in the Django shell of the Wagtail project."""

import os

from django.contrib.auth.models import User
from home.models import Article, HomePage
from wagtail.users.models import UserProfile

POLICY = (
    "<h2>Booking</h2><p>Book <b>two weeks</b> ahead, and keep every receipt.</p>"
    "<ul><li>Trains before planes</li><li>Hotels up to 120 euros</li></ul>"
    '<p>See the <a href="https://example.test/rates">daily rates</a>.</p>'
)

user = User.objects.create_superuser(os.environ["SITE_USER"], password=os.environ["SITE_PASSWORD"])
UserProfile.get_for_user(user)
home = HomePage.objects.get()
articles = [Article(title="Travel policy", slug="travel", body=POLICY)]
articles += [Article(title=f"Notice {n}", slug=f"notice-{n}") for n in range(101, 161)]
for article in articles:
    home.add_child(instance=article)
    article.save_revision().publish()

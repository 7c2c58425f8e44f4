# Appended to the models of a new Wagtail project.
from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page


class Article(Page):
    end_date = models.DateField(null=True, blank=True)
    body = RichTextField(blank=True)

    content_panels = (*Page.content_panels, "end_date", "body")

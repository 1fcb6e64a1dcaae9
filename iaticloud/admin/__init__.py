"""The admin's overview, its pages for runs and tasks, and what the apps' own pages share."""

from django.contrib import admin

from iaticloud.admin import periodic, results, runs

__all__ = ["periodic", "results", "runs"]

admin.site.site_header = admin.site.site_title = "iaticloud"
# The lists need the width.
admin.site.enable_nav_sidebar = False
admin.site.index_title = "Overview"
# Not admin/index.html, which each app's own page extends.
admin.site.index_template = "admin/iaticloud/overview.html"

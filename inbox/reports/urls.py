from django.urls import path

from inbox.reports.views import history, insights

urlpatterns = [
    path("history", history.history, name="history"),
    path("history.csv", history.export, {"extension": "csv"}, name="history-csv"),
    path("history.json", history.export, {"extension": "json"}, name="history-json"),
    path("insights", insights.insights, name="insights"),
]

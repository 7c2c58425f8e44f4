"""Planner: the API of a small project tracker."""

"""What the operator's log files and containers say about a failed request."""

"""One reader for each family of frameworks. Each adds routes and mounts to a `RouteTable`."""

def relay() -> None:
    """Run the relay alone."""
    from browserbridge_cli.services import relay_service, serve
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    serve(settings, [relay_service(settings)], f"The relay is up at {settings.websocket_url}")

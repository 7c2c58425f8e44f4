def approve() -> None:
    raise NotImplementedError

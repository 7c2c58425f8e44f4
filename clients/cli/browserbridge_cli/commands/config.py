def config() -> None:
    raise NotImplementedError

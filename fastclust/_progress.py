"""The progress bar of ``config(progress=True)``."""

from __future__ import annotations

DELAY = 0.5  # seconds; a shorter call shows nothing


class Bar:
    def __init__(self) -> None:
        try:
            from tqdm.auto import tqdm
        except ImportError as error:
            raise ImportError("progress=True needs tqdm, from the `progress` extra") from error
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
        self._bar = tqdm(total=1.0, delay=DELAY, leave=False, miniters=0, bar_format=layout)

    def __call__(self, stage: str, fraction: float) -> None:
        self._bar.set_description_str(stage, refresh=False)
        self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
        self._bar.close()

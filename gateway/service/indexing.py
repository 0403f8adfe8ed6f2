"""`index`: progress on standard error, and a line for each library on standard output."""

from contextlib import aclosing
from typing import get_args

from gateway.domain.errors import GatewayError
from gateway.language import vocabulary
from gateway.library.update import Outcome, update
from gateway.service.console import progress, write
from gateway.settings import ConfigError, Settings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader

# Each file is read once, so there is nothing to keep.
CACHE_MEGABYTES = 1


async def index(settings: Settings) -> int:
    """Returns 2 if a library could not be updated. The others still are."""
    if not settings.libraries:
        raise ConfigError("there is nothing to index: add [[libraries]], with a name and a path, to the configuration")
    if settings.vocabulary.files:
        # The built-in one loads on first use, which an update with nothing to read is spared.
        vocabulary.install(settings.vocabulary.files)
    status = 0
    async with aclosing(Fetcher(settings.fetch)) as fetcher, aclosing(Reader(fetcher, CACHE_MEGABYTES)) as reader:
        for library in settings.libraries:
            try:
                outcomes = await update(library, reader, progress)
            except GatewayError as error:
                progress(f"citation-gateway: {library.name}: {error}")
                status = 2
            else:
                write(f"{library.name}: {', '.join(f'{outcomes[each]:,} {each}' for each in get_args(Outcome))}\n")
    return status

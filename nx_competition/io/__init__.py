"""Users' files in, results out. Names load on first use, since reading needs Arrow."""

from typing import TYPE_CHECKING

from .. import _lazy_names

if TYPE_CHECKING:
    from .graphs import FileGraph as FileGraph
    from .graphs import read_graph as read_graph
    from .known import read_known as read_known
    from .snapshots import read_snapshots as read_snapshots
    from .source import FileError as FileError
    from .source import FileWarning as FileWarning
    from .tables import read_table as read_table
    from .writers import write_result as write_result

_HOMES = {
    "FileError": "source",
    "FileGraph": "graphs",
    "FileWarning": "source",
    "read_graph": "graphs",
    "read_known": "known",
    "read_snapshots": "snapshots",
    "read_table": "tables",
    "write_result": "writers",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = _lazy_names(globals(), _HOMES)

"""A conversation as a file: JSON that can be imported again, or Markdown for people."""

from .json_file import Export, as_json, export_of, import_into, markdown_of, read_export, read_file

__all__ = ["Export", "as_json", "export_of", "import_into", "markdown_of", "read_export", "read_file"]

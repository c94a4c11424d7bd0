"""The library behind the pages and the command. It never imports Streamlit."""

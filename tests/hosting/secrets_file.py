import json

AUTH = {
    "redirect_uri": "https://glassloop.example.edu/oauth2callback",
    "cookie_secret": "a-cookie-secret-that-is-long-enough-for-tests",
    "client_id": "glassloop",
    "client_secret": "a-client-secret-for-tests",
    "server_metadata_url": "http://127.0.0.1/.well-known/openid-configuration",
}


def write_secrets(folder, **changes):
    file = folder / ".streamlit" / "secrets.toml"
    file.parent.mkdir(exist_ok=True)
    lines = [f"{name} = {json.dumps(value)}" for name, value in (AUTH | changes).items() if value]
    file.write_text("\n".join(["[auth]", *lines]))
    return file

"""The parts of a deployment, all on loopback: an OpenID Connect provider, and nginx as the doc configures it."""

import logging
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import oidc_provider_mock

from tests.hosting.secrets_file import write_secrets
from tests.store.postgres import program
from tests.support.browser import is_listening
from tests.support.chat import until

DOC = Path(__file__).parents[2] / "docs" / "hosting.md"


@contextmanager
def provider(folder, app_url, verified):
    """Signs in whoever is named, and vouches for the addresses in `verified`. Writes the app's secrets."""
    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    users = [oidc_provider_mock.User(sub=name, claims={"email": name, "email_verified": True}) for name in verified]
    with oidc_provider_mock.run_server_in_thread(user_claims=users) as server:
        metadata = f"http://localhost:{server.server_port}/.well-known/openid-configuration"
        write_secrets(folder, redirect_uri=f"{app_url}oauth2callback", server_metadata_url=metadata)
        yield


@contextmanager
def nginx(folder, port, copies):
    """Only the ports and the files differ from the doc's configuration. The certificate is `folder`/cert.pem."""
    key, certificate = folder / "key.pem", folder / "cert.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject]
    subprocess.run(make, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", DOC.read_text(), re.DOTALL)[1]
    ours = {"listen 443": f"listen 127.0.0.1:{port}", ":8501": f":{copies[0]}", ":8502": f":{copies[1]}"}
    ours |= {"/etc/ssl/glassloop.pem": str(certificate), "/etc/ssl/glassloop.key": str(key)}
    site = re.sub("|".join(ours), lambda found: ours[found[0]], site)
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    frame = "daemon off; master_process off; pid nginx.pid; error_log nginx.log; events { worker_connections 1024; }"
    (folder / "nginx.conf").write_text(f"{frame} http {{ access_log off; {spools}\n{site}}}")
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]) as process:
        try:
            until(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None, (folder / "nginx.log").read_text()
            yield
        finally:
            process.kill()

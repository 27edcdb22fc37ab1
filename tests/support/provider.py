"""An OpenID Connect provider on loopback: oidc-provider-mock, which `make .venv/.provider` installs."""

import httpx
import pytest

from tests.support.live import ROOT
from tests.support.processes import Process, accepts_connections, free_port

PROGRAM = ROOT / ".venv/provider/bin/oidc-provider-mock"


class Provider(Process):
    """It checks the client's secret and redirect address, and signs in whoever names a subject."""

    def __init__(self, folder):
        if not PROGRAM.exists():
            pytest.skip("The provider is not installed: make .venv/.provider")
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=30)
        argv = [PROGRAM, "--port", port, "--require-registration", "true", "--require-nonce", "true"]
        super().__init__(argv, log=folder / "provider.log", is_ready=lambda: accepts_connections(port))

    def settings_for(self, inbox_url):
        asked = {"redirect_uris": [f"{inbox_url}/sign-on/callback"]}
        client = self.http.post("/oauth2/clients", json=asked).raise_for_status().json()
        return {
            "oidc_issuer": self.url,
            "oidc_client_id": client["client_id"],
            "oidc_client_secret": client["client_secret"],
        }

    def knows(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def answers(self, address, **form):
        """The path at the inbox that the browser is sent back to."""
        return httpx.URL(self.http.post(address, data=form).headers["Location"]).raw_path.decode()

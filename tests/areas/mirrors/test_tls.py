"""A password goes only to the host that the server's certificate names."""

import subprocess

import pytest
from databases import PASSWORD, free_port

from loregraph import Unavailable

pytestmark = pytest.mark.one_store


@pytest.fixture
def secure(falkor, tmp_path, monkeypatch):
    """Starts TLS on the server, with a trusted certificate for the given name, and returns its host and port."""

    def start(name):
        key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext"]
        subprocess.run([*request, f"subjectAltName={name}", "-keyout", key, "-out", certificate], check=True)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        port = free_port()
        falkor.tell(f"CONFIG SET tls-cert-file {certificate} tls-key-file {key} tls-auth-clients no tls-port {port}")
        return f"127.0.0.1:{port}"

    return start


def test_a_server_with_its_own_certificate_is_fed(graph, secure, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", f"falkors://:{PASSWORD}@{secure('IP:127.0.0.1')}/lore")
    graph.add("Shop", kind="system")
    graph.mirrors.add("bi", "falkordb")
    assert graph.mirrors.verify("bi").nodes == 1


@pytest.mark.parametrize("scheme", ["falkors", "rediss"])
def test_a_server_with_another_hosts_certificate_gets_no_password(graph, falkor, secure, scheme, monkeypatch):
    address = f"{scheme}://:not-its-password@{secure('DNS:other.example')}/lore"
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", address)
    monkeypatch.setenv("LOREGRAPH_CONNECTOR_CMDB", address)
    with pytest.raises(Unavailable, match="certificate is not valid for"):
        graph.mirrors.add("bi", "falkordb")
    graph.connectors.add("cmdb", "falkordb")
    with pytest.raises(Unavailable, match="certificate is not valid for"):
        graph.connectors.propose("cmdb")
    assert b"acl_access_denied_auth:0" in falkor.tell("INFO stats")

"""Each kind of token, a private certificate authority and a proxy, all on loopback."""

import select
import socket
import ssl
import threading
from base64 import b64encode
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
import trustme

from jira_effort_bot.settings import load_settings

cloud = pytest.mark.parametrize("flavor", ["cloud"])
datacenter = pytest.mark.parametrize("flavor", ["datacenter"])
PASSWORD = "s3cret%40word"  # as it is written in an address


def schemes(admin):
    return {exchange.headers["Authorization"].split()[0] for exchange in admin.wire.log}


def relay(client, port, first=b""):
    with socket.create_connection(("127.0.0.1", port)) as server:
        other = {client: server, server: client}
        for side in other:
            side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server.sendall(first)
        while True:
            for side in select.select(list(other), [], [])[0]:
                if not (data := side.recv(65_536)):
                    return
                other[side].sendall(data)


@pytest.fixture
def listen():
    """`listen(handle)` gives a port on which `handle` is called with each connection."""
    servers = []

    def start(handle):
        class Handler(BaseRequestHandler):
            def handle(self):
                with suppress(OSError):
                    handle(self.request)

        server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server.server_address[1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def https(admin, listen):
    """Puts Jira behind TLS, and its authority's certificate in ca.pem."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(admin.folder / "ca.pem")

    def terminate(client):
        with context.wrap_socket(client, server_side=True) as secure:
            relay(secure, urlsplit(admin.sandbox.url).port)

    admin.env["JIRA_URL"] = f"https://127.0.0.1:{listen(terminate)}"


@pytest.fixture
def proxy(listen):
    """The address of one that wants a password, and the methods that it let through."""
    methods = []

    def handle(client):
        head = client.recv(65_536)
        method, target = head.decode().split()[:2]
        if b"Basic " + b64encode(b"bot:s3cret@word") not in head:
            client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return
        methods.append(method)
        if method == "CONNECT":
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            relay(client, int(target.rpartition(":")[2]))
        else:
            relay(client, urlsplit(target).port, head)

    return f"http://bot:{PASSWORD}@127.0.0.1:{listen(handle)}", methods


@cloud
def test_an_api_token_from_a_dotenv_file(admin, ticket):
    variables = admin.sandbox.env()
    dotenv = admin.folder / ".env"
    dotenv.touch(0o600)
    dotenv.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    admin.env = dict.fromkeys(variables)
    admin.set_up()
    assert schemes(admin) == {"Basic"}
    assert admin.value(ticket) > 0


@cloud
@pytest.mark.parametrize("scheme", ["Basic", "Bearer"])
def test_a_scoped_token_through_the_gateway(admin, site, ticket, scheme):
    site.users["bot"].scoped = True
    admin.env = {"JIRA_EMAIL": ""} if scheme == "Bearer" else {}
    assert "api.atlassian.com/ex/jira/" in admin.type("init --yes", exits=1)
    admin.env["JIRA_URL"] = admin.sandbox.gateway_url
    admin.set_up()
    assert schemes(admin) == {scheme}
    assert admin.value(ticket) > 0


@datacenter
def test_a_personal_access_token_under_a_context_path(admin, site, ticket, start_sandbox):
    served = start_sandbox(site, base_path="/jira")
    admin.wire = served.wire
    admin.env = {"JIRA_URL": f"{served.url}/secure/RapidBoard.jspa?rapidView=1"}
    admin.set_up()
    assert schemes(admin) == {"Bearer"}
    assert admin.value(ticket) > 0
    admin.env["JIRA_EMAIL"] = "bot@example.com"
    assert "needs it empty" in admin.problem(exits=1)


@datacenter
def test_a_private_authority(admin, ticket, https):
    assert "`ca_bundle`" in admin.type("init --yes", exits=1)
    assert admin.wire.log == []
    admin.set_up("--ca-bundle ca.pem")
    assert load_settings(admin.config).ca_bundle == str(admin.folder / "ca.pem")
    assert admin.value(ticket) > 0
    trustme.CA().cert_pem.write_to_path(admin.folder / "ca.pem")
    assert "certificate is not trusted" in admin.problem(exits=1)


@datacenter
def test_init_reads_a_file_that_has_no_team_yet(admin, ticket, https):
    admin.config.write_text('ca_bundle = "ca.pem"')
    admin.type("init --yes")
    assert admin.config.read_text().startswith('ca_bundle = "ca.pem"\n\n[[teams]]')


@cloud
@pytest.mark.parametrize("variable", ["JIRA_PROXY", "HTTPS_PROXY"])
def test_https_through_a_proxy(admin, ticket, https, proxy, variable):
    admin.env[variable], methods = proxy
    admin.set_up("--ca-bundle ca.pem")
    assert set(methods) == {"CONNECT"}
    assert admin.value(ticket) > 0


@datacenter
@pytest.mark.parametrize("variable", ["JIRA_PROXY", "HTTP_PROXY"])
def test_http_through_a_proxy(admin, ticket, proxy, variable):
    admin.env[variable] = proxy[0]
    admin.set_up()
    assert all("Proxy-Authorization" in exchange.headers for exchange in admin.wire.log)
    assert admin.value(ticket) > 0


@cloud
def test_jira_proxy_beats_the_standard_variables(admin, ticket, proxy):
    address, methods = proxy
    wrong = address.replace(PASSWORD, "wrong")
    admin.env = {"JIRA_PROXY": address, "HTTP_PROXY": wrong, "NO_PROXY": "127.0.0.1"}
    admin.type("init --yes")
    assert methods


@cloud
@pytest.mark.parametrize("variable", ["JIRA_PROXY", "ALL_PROXY"])
@pytest.mark.parametrize("flaw", ["refused", "refused over TLS", "a slash", "a bad port"])
def test_a_proxys_password_never_shows(admin, request, proxy, variable, flaw):
    if "TLS" in flaw:
        request.getfixturevalue("https")
    address = proxy[0].replace(PASSWORD, "hunter2/x" if flaw == "a slash" else "hunter2")
    admin.env[variable] = address + "99999" * (flaw == "a bad port")
    admin.configure(top={"retries": 0})
    malformed = flaw == "a slash" and variable == "JIRA_PROXY"
    for command in ("check", "run"):
        printed = admin.type(command, exits=2 if malformed else 1)
        assert "hunter2" not in printed
        assert "proxy" in printed.replace(str(admin.folder), "").lower()

"""The WSGI application: it finds the endpoint, checks the login, and writes the response.

A Cloud site also answers under GATEWAY, as Atlassian's gateway does for scoped tokens.
"""

import re
from collections.abc import Iterable
from email.utils import formatdate
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import msgspec
from werkzeug import Request, Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from jira_effort_bot.sandbox import pages
from jira_effort_bot.sandbox.jql_syntax import JqlError
from jira_effort_bot.sandbox.records import User
from jira_effort_bot.sandbox.rest.call import ROUTES, Call, Endpoint, Refusal
from jira_effort_bot.sandbox.site import Site

CLOUD_ID = "00000000-0000-4000-8000-000000000001"
GATEWAY = f"/ex/jira/{CLOUD_ID}"

_REST = re.compile(r"/rest(?:/api/(2|3|latest)(?!/agile/)|(?=/agile/))(/.*)")
_UNAUTHENTICATED = "Client must be authenticated to access this resource."


def make_app(site: Site, base_path: str = "") -> WSGIApplication:
    """`base_path` is a context path, such as /jira."""

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        with site.lock:
            response = _respond(site, request, base_path)
        response.headers["Date"] = formatdate(site.clock.now() / 1000, usegmt=True)
        return response(environ, start_response)

    return app


def _respond(site: Site, request: Request, base_path: str) -> Response:
    gateway = site.cloud and request.path.startswith(f"{GATEWAY}/")
    prefix = GATEWAY if gateway else base_path
    if not f"{request.path}/".startswith(f"{prefix}/"):
        return pages.not_found(site, base_path)
    path = request.path.removeprefix(prefix)
    if site.cloud and path == "/_edge/tenant_info":
        return _json(200, {"cloudId": CLOUD_ID})
    if not path.startswith("/rest/"):
        return pages.not_found(site, base_path) if gateway else pages.show(site, base_path, path)

    origin = request.host_url.rstrip("/")
    user = _sign_in(site, request, gateway)
    try:
        version, endpoint, arguments = _find_endpoint(site, request.method, path)
        if user is None:
            _refuse_stranger(site, request, endpoint, gateway)
        call = Call(site, request, user, origin + base_path, origin + prefix, version)
        result = endpoint.handler(call, **arguments)
        response = _json(*result) if isinstance(result, tuple) else _json(200, result)
    except Refusal as refusal:
        response = _json(refusal.status, refusal.body)
    except JqlError as error:
        response = _json(400, Refusal(400, str(error)).body)
    if user is None and "Authorization" in request.headers and not gateway:
        response.headers["X-Seraph-LoginReason"] = "AUTHENTICATED_FAILED"
    elif user and not site.cloud:
        # With rate limits on, Data Center sends Retry-After with successes too.
        response.headers.update({"X-Seraph-LoginReason": "OK", "Retry-After": "0"})
    return response


def _find_endpoint(site: Site, method: str, path: str) -> tuple[int, Endpoint, Any]:
    match = _REST.fullmatch(path.rstrip("/"))
    if match and (site.cloud or match[1] != "3"):
        try:
            endpoint, arguments = ROUTES[site.flavor].bind("").match(match[2], method)
            return 3 if match[1] == "3" else 2, endpoint, arguments
        except MethodNotAllowed:
            raise Refusal(405, f"Method '{method}' is not supported.") from None
        except HTTPException:
            pass
    raise Refusal(404, f"The stand-in has no endpoint {method} {path}.")


def _sign_in(site: Site, request: Request, gateway: bool) -> User | None:
    """Cloud takes an e-mail address and a token. Data Center and the gateway take a bearer."""
    login = request.authorization
    if login is None:
        return None
    if login.type == "basic" and site.cloud:
        user = site.tokens.get(login.password or "")
        valid = user and user.email == (login.username or "").lower()
    else:
        user = site.tokens.get(login.token or "")
        valid = login.type == "bearer" and (gateway or not site.cloud)
    return user if user and valid and user.active and (gateway or not user.scoped) else None


def _refuse_stranger(site: Site, request: Request, endpoint: Endpoint, gateway: bool) -> None:
    if gateway:
        raise Refusal(401, body={"code": 401, "message": "Unauthorized"})
    if site.cloud and request.authorization and request.authorization.type == "bearer":
        raise Refusal(403, body={"error": "Failed to parse Connect Session Auth Token"})
    if not endpoint.anonymous:
        as_json = {"message": _UNAUTHENTICATED, "status-code": 401}
        raise Refusal(401, body=_UNAUTHENTICATED.encode() if site.cloud else as_json)


def _json(status: int, body: Any) -> Response:
    """Bytes go out as they are: Cloud labels some plain text as JSON."""
    content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
    return Response(content, status, content_type="application/json;charset=UTF-8")

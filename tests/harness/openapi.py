"""Checks exchanges against Atlassian's OpenAPI descriptions.

Real responses break those schemas, so responses are checked against looser ones. Requests are held
to the letter: no unknown operation or query parameter, and no unknown body key unless the
description allows any.
"""

import json
import re
from functools import cached_property

from jsonschema import Draft4Validator

_FILES = {
    "cloud": ("cloud-platform-v2-derived", "cloud-platform-v3", "cloud-software"),
    "datacenter": ("dc-10.3",),
}
# Data Center describes its pages of these as one item.
_DATACENTER_PAGES = ("/agile/1.0/board", "/agile/1.0/board/{boardId}/sprint", "/api/2/group/member")


class Checker:
    def __init__(self, folder):
        self._documents = {
            flavor: [_Document(folder / f"{name}.json", flavor) for name in names]
            for flavor, names in _FILES.items()
        }

    def check(self, sandbox):
        assert sandbox.wire.log, "nothing was sent"
        flavor = sandbox.site.flavor
        problems = [
            f"{exchange.method} {exchange.path}: {problem}"
            for exchange in sandbox.wire.log
            for find in (self.request_problems, self.response_problems)
            for problem in find(flavor, exchange)
        ]
        assert not problems, "\n".join(dict.fromkeys(problems))

    def request_problems(self, flavor, exchange):
        document, _, operation = self._find(flavor, exchange)
        if operation is None:
            return ["no such operation is described"]
        problems = list(_query_problems(operation, exchange.query))
        schema = _schema(operation.get("requestBody", {}))
        if schema and not exchange.content:
            problems.append("the body is missing")
        elif schema:
            problems += document.problems(document.strict, schema, exchange.body)
        return problems

    def response_problems(self, flavor, exchange):
        """Only successes: Jira's errors have several shapes, and many go undescribed."""
        document, path, operation = self._find(flavor, exchange)
        if operation is None or exchange.served is None or exchange.served.status >= 300:
            return []
        described = operation["responses"].get(str(exchange.served.status))
        if described is None:
            mislabelled = (flavor, path) == ("datacenter", "/api/2/screens")  # as 201
            return [] if mislabelled else [f"status {exchange.served.status} is not described"]
        schema, body = _schema(described), exchange.response
        if not schema or not exchange.served.content:
            return []
        if flavor == "datacenter" and path in _DATACENTER_PAGES:
            body = body["values"]
        if flavor == "datacenter" and isinstance(body, list):
            schema = {"type": "array", "items": schema}
        return document.problems(document.loose, schema, body)

    def _find(self, flavor, exchange):
        for document in self._documents[flavor]:
            for pattern, path, item in document.paths:
                if pattern.fullmatch(exchange.path) and exchange.method.lower() in item:
                    return document, path, item[exchange.method.lower()]
        return None, None, None


class _Document:
    def __init__(self, file, flavor):
        self._file, self._flavor = file, flavor

    @cached_property
    def _content(self):
        return json.loads(self._file.read_text(encoding="utf-8"))

    @cached_property
    def paths(self):
        """Fixed paths come before those with a placeholder in the same place."""
        prefix = "/rest" if self._flavor == "datacenter" else ""
        return [
            (re.compile(prefix + re.sub(r"{\w+}", "[^/]+", path) + "/?"), path, item)
            for path, item in sorted(self._content["paths"].items())
        ]

    @cached_property
    def strict(self):
        return self._components(loose=False)

    @cached_property
    def loose(self):
        return self._components(loose=True)

    def problems(self, components, schema, value):
        schema = _adjusted(schema, loose=components is not self.strict)
        validator = Draft4Validator({"allOf": [schema], "components": components})
        errors = validator.iter_errors(value)
        return [f"{error.json_path}: {error.message[:200]}" for error in errors]

    def _components(self, loose):
        schemas = _adjusted(self._content["components"]["schemas"], loose)
        if self._flavor == "datacenter":
            # Free-form JSON that is described as strings, or as objects only.
            schemas["IssueBean"]["properties"] |= {"fields": {}, "properties": {}}
            schemas["IssueUpdateBean"]["properties"]["fields"] = {"type": "object"}
            schemas["EntityPropertyBean"]["properties"]["value"] = {}
        elif "Changelog" in schemas:
            # The bulk endpoint sends epoch milliseconds.
            schemas["Changelog"]["properties"]["created"] = {"type": ["string", "integer"]}
        return {"schemas": schemas}


def _adjusted(node, loose):
    if isinstance(node, list):
        return [_adjusted(item, loose) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _adjusted(value, loose) for key, value in node.items()}
    kind = node.get("type")
    if isinstance(kind, str) and (node.get("nullable") or (loose and kind == "string")):
        node["type"] = [kind, "null"]
    if loose and node.get("additionalProperties") is False:
        del node["additionalProperties"]
    elif not loose and kind == "object" and "properties" in node:
        node.setdefault("additionalProperties", False)
    return node


def _schema(described):
    schema = described.get("content", {}).get("application/json", {}).get("schema")
    # That is how Data Center describes a property's value, which is any JSON.
    return None if schema and schema.get("type") == "string" else schema


def _query_problems(operation, query):
    # Data Center lists `groupname` as part of the path.
    described = {
        each["name"]: each
        for each in operation.get("parameters", ())
        if each["in"] == "query" or each["name"] == "groupname"
    }
    for name, parameter in described.items():
        if parameter.get("required") and name not in query:
            yield f"the parameter {name} is missing"
    for name, values in query.items():
        if name not in described:
            yield f"the parameter {name} is not described"
            continue
        schema = described[name].get("schema", {})
        pattern = {"integer": r"-?\d+", "boolean": "(?i)true|false"}.get(
            schema.get("type"), "(?s).*"
        )
        for value in values:
            if not re.fullmatch(pattern, value) or value not in schema.get("enum", [value]):
                yield f"the parameter {name} cannot be {value!r}"

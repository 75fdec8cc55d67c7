"""Prints the commands, routes and SDK of the Upcard that this Python has installed, as JSON.

It runs under any release, so it names no module of the server but the command's entry point.
"""

import dis
import enum
import importlib
import inspect
import json
import pkgutil
import re
import runpy
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from unittest import mock

import fastapi.routing
import typer

import upcard


class Intercepted(BaseException):
    pass


def first_argument(function, *args):
    """What `upcard ARGS` passes to a library's function. The command goes no further."""
    with (
        mock.patch(function, autospec=True, side_effect=Intercepted) as spy,
        mock.patch("sys.argv", ["upcard", *args]),
        suppress(Intercepted),
        redirect_stdout(sys.stderr),
    ):
        runpy.run_module("upcard_server", run_name="__main__")
    return spy.call_args.args[0]


def commands(command, path="upcard", parent=None):
    """Each command's arguments in order, and its flags."""
    context = command.context_class(command, parent=parent, **command.context_settings)
    arguments, flags = [], []
    for parameter in command.get_params(context):
        if parameter.param_type_name == "argument":
            word = "required" if parameter.required else "optional"
            arguments.append(word + ", repeatable" * (parameter.nargs == -1))
            continue
        kind = " VALUE" * (not parameter.is_flag) + "..." * parameter.multiple
        kind += " (required)" * parameter.required
        flags += [flag + kind for flag in (*parameter.opts, *parameter.secondary_opts)]
    found = {path: {"arguments": arguments, "flags": sorted(flags)}}
    for name in command.list_commands(context) if hasattr(command, "list_commands") else ():
        found |= commands(command.get_command(context, name), f"{path} {name}", context)
    return found


def routes(app):
    """Such as "GET /matches/{}"."""
    flatten = getattr(fastapi.routing, "iter_route_contexts", iter)
    return sorted(
        f"{method} {_unnamed(route.path)}"
        for route in flatten(app.routes)
        for method in getattr(route, "methods", None) or ["MOUNT"]
    )


def api(app):
    """Each JSON route's query parameters, and the fields that it takes and gives."""
    document = app.openapi()

    def fields(schema, prefix=""):
        if "$ref" in schema:
            schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        for part in [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
            yield from fields(part, prefix)
        for name, part in schema.get("properties", {}).items():
            yield prefix + name
            yield from fields(part, f"{prefix}{name}.")

    def body(message):
        schema = message.get("content", {}).get("application/json", {}).get("schema", {})
        return sorted(set(fields(schema)))

    return {
        f"{method.upper()} {_unnamed(path)}": {
            "query": [p["name"] for p in route.get("parameters", []) if p["in"] == "query"],
            "takes": body(route.get("requestBody", {})),
            **{code: body(reply) for code, reply in route["responses"].items() if code < "3"},
        }
        for path, methods in document["paths"].items()
        for method, route in methods.items()
    }


def _unnamed(path):
    return re.sub(r"\{.*?\}", "{}", path)


def sdk(everything):
    """Each name in a module's `__all__`, and each member of those, with its parameters.

    With `everything`, all that can be imported, since the first release promised that.
    """
    found = {}
    names = [module.name for module in pkgutil.walk_packages(upcard.__path__, "upcard.")]
    for path in ["upcard", *(name for name in names if "._" not in name)]:
        try:
            module = importlib.import_module(path)
        except ImportError:
            if everything:
                continue
            raise
        offered = set(getattr(module, "__all__", ()))
        if everything:
            offered |= {name for name in vars(module) if not name.startswith("_")}
        if everything or offered:
            found[path] = ""
        for name in offered:
            value = getattr(module, name)
            made_by_us = _is_our_class(value) and _is_private(value.__init__)
            found[f"{path}.{name}"] = "" if made_by_us and not everything else _parameters(value)
            for key, member in _members(value).items() if _is_our_class(value) else ():
                if everything or not _is_private(member):
                    found[f"{path}.{name}.{key}"] = _parameters(member)
    return dict(sorted(found.items()))


def _is_private(value):
    return ":meta private:" in (inspect.getdoc(value) or "")


def _is_ours(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] == "upcard"


def _is_our_class(value):
    return inspect.isclass(value) and _is_ours(value) and not hasattr(value, "DESCRIPTOR")


def _members(cls):
    names = set(cls.__members__) if issubclass(cls, enum.Enum) else set()
    for base in filter(_is_ours, cls.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base)}
        if inspect.isfunction(init := vars(base).get("__init__")):
            names |= {op.argval for op in dis.get_instructions(init) if op.opname == "STORE_ATTR"}
    public = [name for name in names if not name.startswith("_")]
    return {name: getattr(cls, name, None) for name in public}


def _parameters(value):
    """Such as "(first, game='66', *, rules=...)", or nothing for what is not ours to call."""
    is_class = _is_our_class(value) and not issubclass(value, enum.Enum)
    if not (is_class or (inspect.isroutine(value) and _is_ours(value))):
        return ""
    if getattr(value, "_is_protocol", False):
        return ""
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:
        return ""
    plain = [
        p.replace(annotation=p.empty, default=p.default if _is_plain(p.default) else ...)
        for p in parameters
    ]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=...")


def _is_plain(default):
    return default in (inspect.Parameter.empty, None) or type(default) in (bool, int, float, str)


def main():
    def root(*args):
        return typer.main.get_command(first_argument("typer.Typer.__call__", *args))

    # A command may be loaded only when it is named.
    command = root()
    command.commands = {name: root(name).commands[name] for name in command.commands}
    with tempfile.TemporaryDirectory() as folder:
        site = first_argument("uvicorn.Config", "serve", "--port", "0", "--db", f"{folder}/a.db")
    surface = {"commands": commands(command), "routes": routes(site), "api": api(site)}
    print(json.dumps(surface | {"sdk": sdk("--everything" in sys.argv)}))


if __name__ == "__main__":
    main()

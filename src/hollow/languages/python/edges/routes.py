"""The parameters of a view that hold request data."""

import ast
import re

from hollow.languages.edges import Flow, among
from hollow.languages.flows import Flows
from hollow.languages.python.edges.syntax import Function, dotted, parameters, string

ROUTE = among("*.route *.api_route *.get *.post *.put *.patch *.delete *.websocket")
FREE_FORM = re.compile(r"(\w+\.)?((Annotated|Optional|Union|[lL]ist)\[)*(str|bytes|[dD]ict|Upload)")
INJECTED = re.compile(r"Depends\(|Security\(|pattern=|regex=")


def request_parameters(function: Function) -> dict[str, Flows]:
    paths = [
        string(decorator.args[0])
        for decorator in function.decorator_list
        if isinstance(decorator, ast.Call) and decorator.args and ROUTE(dotted(decorator.func))
    ]
    if not (routes := [path for path in paths if path is not None and path[:1] in "/"]):
        return {}
    route = " ".join(routes)
    found = {}
    for parameter, default in parameters(function):
        name = parameter.arg
        declared = " ".join(ast.unparse(each) for each in (parameter.annotation, default) if each)
        if converter := re.search(rf"<(?:(\w+)[^<>]*:)?{name}>", route):
            free = converter[1] in (None, "path", "string")
        elif parameter.annotation:
            free = bool(FREE_FORM.match(declared)) and not INJECTED.search(declared)
        else:
            free = bool(re.search(rf"{{{name}(:path)?}}", route))
        if free:
            found[name] = frozenset({Flow(name)})
    return found

"""How JavaScript's expressions pass request data on, and how its conditions check it."""

from collections.abc import Iterator

from msgspec.structs import replace

from hollow.languages.edges import Flow, among
from hollow.languages.flows import CLEAN, Checks, Flows, Known, few, stepped
from hollow.languages.javascript import names
from hollow.languages.javascript.inference import declaration, origin
from hollow.languages.javascript.names import EQUALITIES, callee, dotted, last_name
from hollow.languages.javascript.syntax import Node

REQUEST: Flows = frozenset({Flow("req")})  # the request itself, which is not yet its data
_IS_REQUEST = among("req request ctx *.req *.request")
_URL_PARTS = ("host", "hostname", "origin", "pathname", "searchParams", "length")
_LOOKUPS = ("includes", "has", "indexOf", "hasOwnProperty", "hasOwn")


class Facts(Known[Node], frozen=True, kw_only=True):
    def flows(self, node: Node) -> Flows:
        node = node.inner
        match node.kind:
            case "identifier" | "shorthand_property_identifier":
                return self.values.get(node.code) or (REQUEST if _IS_REQUEST(node.code) else CLEAN)
            case "member_expression" | "subscript_expression":
                name = dotted(node)
                if _IS_REQUEST(name):
                    return REQUEST
                return self.values.get(name) or self.field(self.flows(node.first), last_name(node))
            case "call_expression" | "new_expression":
                return self._result(node)
            case "template_string":
                return self._joined(node.children)
            case "array":
                return self._joined(node.children, " ")
            case "object":
                spreads = [item for item in node.children if item.kind == "spread_element"]
                keys = [item["key"].first for item in node.children]
                values = [i["value"] or i for i in node.children if i.kind != "spread_element"]
                return self._any(spreads + keys) | stepped(self._any(values), "value")
            case "ternary_expression":
                test = node["condition"]
                taken = self.given(test, True).flows(node["consequence"])
                return taken | self.given(test, False).flows(node["alternative"])
            case "binary_expression" | "augmented_assignment_expression":
                return self._operation(node.operator.removesuffix("="), node["left"], node["right"])
            case "await_expression" | "spread_element" | "template_substitution":
                return self.flows(node.first)
            case "assignment_expression" | "sequence_expression":
                return self.flows(node.child(-1))
        return CLEAN

    def data(self, node: Node) -> Flows:
        return frozenset(flow for flow in self.flows(node) if flow.origin != "req")

    def text(self, node: Node) -> str | None:
        if node.kind in ("string_fragment", "escape_sequence"):
            return node.code
        return names.text_in(node) if names.is_plain_string(node) else None

    def bound(self, target: Node, flows: Flows) -> Facts:
        """After an assignment."""
        facts = self
        for name, path in names.bound_by(target) or [(dotted(target), "")]:
            held = flows
            for member in path.split(".")[1:]:
                held = self.field(held, member)
            if name.endswith("[]"):
                name = name.removesuffix("[]")
                held = (
                    self.flows(target.first) | self.flows(target["index"]) | stepped(held, "value")
                )
            if held or name in facts.values:
                facts = replace(facts, values=facts.values | {name: few(held)})
        return facts

    def field(self, flows: Flows, name: str) -> Flows:
        if flows == REQUEST:
            source = f"req.{name}"
            is_source = among(self.pack.sources)(name)
            return self._checked([Flow(source, frozenset({source}))]) if is_source else CLEAN
        if name in _URL_PARTS or not name:
            return stepped(flows, f".{name}")
        return stepped(self._member(flows, f".{name}"), "field")

    def _operation(self, symbol: str, left: Node, right: Node) -> Flows:
        if symbol == "+":
            return self._joined([left, right])
        if symbol == "&&":
            return self.given(left, True).flows(right)
        return self._any([left, right]) if symbol in ("||", "??") else CLEAN

    def _result(self, call: Node) -> Flows:
        function, given = callee(call), call.arguments
        if call["arguments"].kind == "template_string":
            return CLEAN  # a tag quotes what it is given
        receiver, method = self.flows(function["object"]), last_name(function)
        if receiver == REQUEST:
            receiver = self.field(receiver, method)
        if method in ("get", "header", "param") and receiver:
            return self.field(receiver, last_name(given[0]) if given else "")
        carried = self._joined(given)
        if not receiver and not carried:
            return CLEAN
        name = origin(function)
        if method in ("replace", "replaceAll") and given and _escapes(given):
            name = "escaped"
        carried = carried - REQUEST if among(self.pack.carriers)(name) else CLEAN
        return stepped(receiver | carried, name)

    def _passed(self, test: Node, outcome: bool) -> Checks:
        test = test.inner
        if test.operator == "!" or test.kind == "await_expression":
            return self._passed(test.first, outcome != (test.operator == "!"))
        if test.operator in ("&&", "||"):
            parts = [test["left"], test["right"]]
            return self._passed_together(parts, test.operator == "&&", outcome)
        # No rule trusts "truthy". It marks `x && !isSafe(x)` as a question about x alone.
        emptiness = [] if outcome else [(test, "truthy", True)]
        meaning = declaration(test)["value"].inner
        if meaning.kind == "call_expression" or meaning.operator in names.COMPARISONS:
            test = meaning
        return self._answers((*emptiness, *self._questions(test)), outcome)

    def _questions(self, test: Node) -> Iterator[tuple[Node, str, bool]]:
        """What a condition asks, of which value, and the outcome that means yes."""
        left, right = test["left"].inner, test["right"].inner
        if test.operator in names.COMPARISONS and last_name(left) == "indexOf":
            found = test.operator in ("!=", "!==", ">", ">=") or (right.code, test.operator[0]) == (
                "0",
                "=",
            )
            yield from ((subject, check, found) for subject, check, _ in self._questions(left))
        elif test.operator in EQUALITIES and not names.is_nullish(right):
            yield from ((side, "equals", test.operator[0] == "=") for side in (left, right))
        elif test.operator == "in":
            yield left, "in", True
        elif test.kind == "call_expression":
            receiver, given = callee(test)["object"], test.arguments
            if last_name(test) not in _LOOKUPS:
                yield from ((subject, origin(callee(test)), True) for subject in (receiver, *given))
            elif self.flows(receiver):
                yield receiver, "contains", True
            else:
                yield from ((subject, "in", True) for subject in given)


def _escapes(given: list[Node]) -> bool:
    """Whether a `replace` keeps only listed characters, or puts a backslash before special ones."""
    pattern = given[0]
    keeps = pattern["pattern"].code.startswith(("[^", r"\W", r"\D"))
    return "g" in pattern["flags"].code and (keeps or "\\\\$" in given[-1].code)

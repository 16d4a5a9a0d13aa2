"""Post-dominators and control dependence, after Ferrante, Ottenstein and Warren."""

from irlens.flow.dominators import Dominators
from irlens.ir.core import Function
from irlens.ir.flow import FlowGraph


class ControlDependence:
    """Ask through `function.analysis(ControlDependence)`."""

    def __init__(self, function: Function) -> None:
        order, reverse = function.flow.reverse_postorder, FlowGraph()
        end = reverse.add_node("end", order[0].block)
        mirror = {node: reverse.add_node(node.name, node.block) for node in order}
        for node in order:
            for source in [mirror[each] for each in node.successors] or [end]:
                reverse.add_edge(source, mirror[node])
        tree = Dominators(reverse)
        self.post_dominator = {
            order[n.index - 1]: order[p.index - 1] for n, p in tree.parent.items() if p is not end
        }
        """The immediate one, where there is any."""
        self.branches = {
            order[n.index - 1]: [order[b.index - 1] for b in found]
            for n, found in tree.frontiers.items()
            if found
        }
        """For each node, those whose branch decides whether it runs."""
        endless = {node for node in order if not tree.is_reachable(mirror[node])}
        self.before_endless_loops = [
            node for node in order if node.branch and not endless.isdisjoint(node.successors)
        ]
        """The branches that may lead where the function never ends, of which the above tell nothing."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_but_for_types():
    """Late imports count too. A cycle raises `CycleError`, which names it."""
    graph = grimp.build_graph("irlens", "irlens_server", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("irlens.ir.core") < order.index("irlens.rules.check")

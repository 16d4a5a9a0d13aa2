from xml.etree import ElementTree

from pygraphviz import AGraph

from support.commands import irlens, write
from support.small_files import CLEAN

NEST = """
    define void @nest(i32 %kind) {
    entry:
      br label %outer
    outer:
      %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
      br label %inner
    inner:
      %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
      %j.next = add nsw i64 %j, 1
      %again = icmp slt i64 %j.next, 4
      br i1 %again, label %inner, label %latch
    latch:
      %i.next = add nsw i64 %i, 1
      %more = icmp slt i64 %i.next, 10
      br i1 %more, label %outer, label %done
    done:
      switch i32 %kind, label %"<a>&\\22" [ i32 1, label %end  i32 2, label %end ]
    "<a>&\\22":
      br label %end
    end:
      ret void
    dead:
      ret void
    }
"""


def shown(*flags):
    return irlens("show", "cfg", write("nest.ll", NEST), *flags)


def test_text_indents_loops_and_gives_their_trip_counts():
    assert shown().text.splitlines() == [
        "@nest",
        "  0: %entry (line 2) -> 1",
        "    1: %outer (line 4; loop, trip count 10) -> 2",
        "      2: %inner (line 7; loop, trip count 4) -> 2 (true), 3 (false)",
        "    3: %latch (line 12) -> 1 (true), 4 (false)",
        "  4: %done (line 16) -> 6 (1, 2), 5 (default)",
        '  5: %"<a>&\\22" (line 18) -> 6',
        "  6: %end (line 20)",
        "  7: %dead (line 22; unreachable)",
    ]


def test_json_has_the_nest_and_the_back_edges():
    (function,) = shown("--format", "json").json["functions"]
    assert function["loops"] == [
        {"header": 1, "parent": None, "trip_count": "10"},
        {"header": 2, "parent": 0, "trip_count": "4"},
    ]
    assert function["blocks"][3]["successors"][0] == {"block": 1, "when": "true", "back": True}


def test_graphviz_reads_the_dot():
    graph = AGraph(string=shown("--format", "dot").text)
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (8, 9)
    assert graph.subgraphs()[0].subgraphs()[0].nodes() == ["n2"]


def test_the_picture_keeps_names_as_text_and_blocks_inside_their_loops():
    svg = ElementTree.fromstring(shown("--format", "svg").stdout)
    assert '%"<a>&\\22"' in svg.itertext()

    def corners(group):
        x, y, width, height = (float(group.find("{*}rect").get(key)) for key in ("x", "y", "width", "height"))
        return x, y, x + width, y + height

    def lines_within(loop):
        left, top, right, bottom = corners(loop)
        places = {
            int(block.get("data-line")): corners(block) for block in svg.iterfind(".//*[@class='block']")
        }
        return [
            line
            for line, p in places.items()
            if left < p[0] and top < p[1] and p[2] < right and p[3] < bottom
        ]

    assert [lines_within(loop) for loop in svg.iterfind(".//*[@class='loop']")] == [[4, 7, 12], [7]]


def test_structured_ops_are_spelled_out():
    loop = """
    %zero = arith.constant 0 : index
    %two = arith.constant 2 : index
    %nine = arith.constant 9 : index
    scf.for %k = %zero to %nine step %two {
      %copy = felt.neg %value : !felt.type
    }
    function.return"""
    path = write("a.llzk", CLEAN.replace("\n    function.return", loop))
    assert irlens("show", "cfg", path).text.splitlines()[2:] == [
        "    1: %loop.7 (line 7; loop, trip count 5) -> 2 (true), 3 (false)",
        "    2: body (line 8) -> 1",
        "  3: after scf.for (line 10)",
    ]


def test_a_picture_needs_one_function_of_a_drawable_size():
    chain = "".join(f"  br label %b{n}\nb{n}:\n" for n in range(700))
    path = write(
        "a.ll", f"define void @long() {{\n{chain}  ret void\n}}\ndefine void @short() {{\n  ret void\n}}\n"
    )
    assert irlens("show", "cfg", path, "--format", "svg").status == 2
    assert irlens("show", "cfg", path, "--format", "svg", "--function", "short").status == 0
    assert "701 blocks" in irlens("show", "cfg", path, "--format", "svg", "--function", "long").stderr

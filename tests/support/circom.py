"""A circuit in the shape that circom gives an array of components."""


def component_array(components=2, inputs=2, *, assigned=None, stores_back=True):
    """Each component waits for `inputs` signals and is given `assigned`. A size may be `"@N"`."""

    def size(name, number):
        felt = f"poly.read_const {number}" if number == "@N" else f"arith.constant {number}"
        return f"%{name} = {felt} : index\n      %{name}_f = cast.tofelt %{name} : index, !F"

    store = "array.write %slots[%i2] = %slot : !Slots, !Slot"
    return f"""
!F = !felt.type<"bn128">
!Signals = !array.type<{inputs} x !F>
!In = !pod.type<[@in: !Signals]>
!Ins = !array.type<{components} x !In>
!Sub = !struct.type<@Sub>
!Slot = !pod.type<[@count: index, @comp: !Sub, @params: !pod.type<[]>]>
!Slots = !array.type<{components} x !Slot>
!Subs = !array.type<{components} x !Sub>
module attributes {{llzk.lang = "circom"}} {{
  struct.def @Sub {{
    function.def private @compute(!array.type<? x !F>) -> !Sub
    function.def private @constrain(!Sub, !array.type<? x !F>)
  }}
  poly.template @T {{
    poly.param @N : index
    function.def @wire(%x: !F, %like: !array.type<@N x !F>) -> (!Subs, !Ins)
        attributes {{function.allow_witness, function.allow_non_native_field_ops}} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %f0 = felt.const 0 : !F
      %f1 = felt.const 1 : !F
      {size("components", components)}
      {size("inputs", inputs)}
      {size("assigned", assigned or inputs)}
      %params = pod.new : !pod.type<[]>
      %slots = array.new : !Slots
      scf.for %k = %c0 to %components step %c1 {{
        %fresh = pod.new {{@count = %inputs, @params = %params}} : !Slot
        array.write %slots[%k] = %fresh : !Slots, !Slot
      }}
      %ins = array.new : !Ins
      %outer:2 = scf.while (%i = %f0, %a = %ins) : (!F, !Ins) -> (!F, !Ins) {{
        %more = bool.cmp lt(%i, %components_f) : !F, !F
        scf.condition(%more) %i, %a : !F, !Ins
      }} do {{
      ^bb0(%i: !F, %a: !Ins):
        %inner:2 = scf.while (%j = %f0, %b = %a) : (!F, !Ins) -> (!F, !Ins) {{
          %more = bool.cmp lt(%j, %assigned_f) : !F, !F
          scf.condition(%more) %j, %b : !F, !Ins
        }} do {{
        ^bb0(%j: !F, %b: !Ins):
          %i0 = cast.toindex %i : !F
          %in = array.read %b[%i0] : !Ins, !In
          %signals = pod.read %in[@in] : !In, !Signals
          %j0 = cast.toindex %j : !F
          array.write %signals[%j0] = %x : !Signals, !F
          pod.write %in[@in] = %signals : !In, !Signals
          %i1 = cast.toindex %i : !F
          array.write %b[%i1] = %in : !Ins, !In
          %i2 = cast.toindex %i : !F
          %slot = array.read %slots[%i2] : !Slots, !Slot
          %was = pod.read %slot[@count] : !Slot, index
          %left = arith.subi %was, %c1 : index
          pod.write %slot[@count] = %left : !Slot, index
          %done = arith.cmpi eq, %left, %c0 : index
          scf.if %done {{
            %all = pod.read %in[@in] : !In, !Signals
            %sub = function.call @Sub::@compute(%all) : (!Signals) -> !Sub
            pod.write %slot[@comp] = %sub : !Slot, !Sub
            {"" if stores_back else store}
          }}
          {store if stores_back else ""}
          %next_j = felt.add %j, %f1 : !F, !F
          scf.yield %next_j, %b : !F, !Ins
        }}
        %next_i = felt.add %i, %f1 : !F, !F
        scf.yield %next_i, %inner#1 : !F, !Ins
      }}
      %subs = array.new : !Subs
      scf.for %k = %c0 to %components step %c1 {{
        %last = array.read %slots[%k] : !Slots, !Slot
        %comp = pod.read %last[@comp] : !Slot, !Sub
        array.write %subs[%k] = %comp : !Subs, !Sub
      }}
      function.return %subs, %outer#1 : !Subs, !Ins
    }}
  }}
}}
"""

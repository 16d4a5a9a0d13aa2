module attributes {llzk.lang} {
  global.def @total : !felt.type
}

- id: irlens
  name: irlens
  description: Checks LLZK and LLVM IR files.
  entry: irlens check --force-exclude
  language: python
  files: '(?i)\.(ll|llzk|mlir)$'
  # irlens shares the files among the cores itself.
  require_serial: true

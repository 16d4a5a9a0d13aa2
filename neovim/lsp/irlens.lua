-- `plugin/` is not read if this folder joins the runtime path after start-up.
require('irlens').setup()

---@type vim.lsp.Config
return {
  cmd = { 'irlens', 'serve', '--stdio' },
  filetypes = { 'llzk', 'llvm' },
  root_markers = { 'irlens.toml', 'pyproject.toml', '.git' },
  commands = {
    -- Only the witnesses have a lens.
    ['irlens.showView'] = function(lens) require('irlens.witnesses').show(lens.arguments[3]) end,
  },
}

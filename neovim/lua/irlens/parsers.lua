--- The tree-sitter parsers. Each is compiled from `grammars/` on first use, in the background, and cached.
local M = {}

M.languages = { 'llzk', 'llvm' }

local this_file = vim.uv.fs_realpath(debug.getinfo(1, 'S').source:sub(2))
local grammars = vim.fs.joinpath(vim.fn.fnamemodify(this_file, ':h:h:h:h'), 'grammars')

--- By language. `waiting` holds what to call once the parser is loaded.
---@type table<string, {is_loaded: boolean?, failure: string?, waiting: function[]}>
local states = {}

--- Not plain `llvm`, which other plugins use for a grammar with other nodes.
function M.name(language)
  return 'irlens_' .. language
end

local function files(language, folder, suffix)
  local directory = vim.fs.joinpath(grammars, language, folder)
  local found = {}
  for name in vim.fs.dir(directory) do
    if vim.endswith(name, suffix) then
      table.insert(found, vim.fs.joinpath(directory, name))
    end
  end
  return found
end

--- The name changes with the sources, so an updated grammar is compiled anew.
local function library_path(language, sources)
  local stamps = vim.tbl_map(function(source)
    local stat = assert(vim.uv.fs_stat(source))
    return ('%s %d %d'):format(source, stat.size, stat.mtime.sec)
  end, sources)
  local name = ('%s-%s.so'):format(language, vim.fn.sha256(table.concat(stamps)):sub(1, 12))
  return vim.fs.joinpath(vim.fn.stdpath('cache'), 'irlens', name)
end

local function register(language, library)
  local name = M.name(language)
  assert(vim.treesitter.language.add(name, { path = library, symbol_name = language }))
  for _, query in ipairs(files(language, 'queries', '.scm')) do
    vim.treesitter.query.set(name, vim.fn.fnamemodify(query, ':t:r'), table.concat(vim.fn.readfile(query), '\n'))
  end
  vim.treesitter.language.register(name, language)
end

--- Calls `done` with what went wrong, or with nil.
local function compile(sources, library, done)
  local compiler = vim.split(vim.env.CC or 'cc', ' ', { trimempty = true })
  if vim.fn.executable(compiler[1]) == 0 then
    return done(('there is no C compiler `%s`; set $CC'):format(compiler[1]))
  end
  vim.fn.mkdir(vim.fs.dirname(library), 'p')
  -- Another Neovim must never load a library that is half written.
  local draft = ('%s.%d'):format(library, vim.uv.os_getpid())
  local flags = { '-O1', '-shared', '-fPIC', '-I', vim.fs.dirname(sources[1]), '-o', draft }
  local command = vim.iter({ compiler, flags, sources }):flatten():totable()
  vim.system(command, { text = true }, vim.schedule_wrap(function(result)
    done(result.code ~= 0 and result.stderr or select(2, vim.uv.fs_rename(draft, library)))
  end))
end

local function load(language, state)
  local sources = files(language, 'src', '.c')
  if #sources == 0 then
    state.failure = ('its sources are not in %s; keep neovim/ inside the clone'):format(grammars)
    return
  end
  local library = library_path(language, sources)
  local function finish(failure)
    if not failure then
      state.is_loaded, failure = pcall(register, language, library)
    end
    state.failure = failure
    for _, callback in ipairs(state.is_loaded and state.waiting or {}) do
      callback()
    end
    state.waiting = {}
  end
  if vim.uv.fs_stat(library) then
    finish(nil)
  else
    compile(sources, library, finish)
  end
end

--- Starts loading the parser, unless that has begun.
function M.state(language)
  if not states[language] then
    states[language] = { waiting = {} }
    load(language, states[language])
  end
  return states[language]
end

function M.highlight(language, buffer)
  local function start()
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == language then
      vim.treesitter.start(buffer, M.name(language))
    end
  end
  local state = M.state(language)
  if state.is_loaded then
    start()
  elseif not state.failure then
    table.insert(state.waiting, start)
  end
end

return M

--- The pass preview: a diff beside the file that follows its edits. There is one at a time.
local M = {}

local PAUSE_MILLISECONDS = 150
local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local notes = vim.api.nvim_create_namespace('irlens.preview')

---@type {source: integer, source_window: integer, buffer: integer, pass: string, result: table?}?
local current

local function warn(message)
  vim.notify('irlens: ' .. message, vim.log.levels.WARN)
end

local function client_of(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = 'irlens' })[1]
end

local function source_buffer()
  local buffer = vim.api.nvim_get_current_buf()
  return current and current.buffer == buffer and current.source or buffer
end

local function passes(buffer)
  local client = client_of(buffer)
  local parameters = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  local response = client and client:request_sync('irlens/passes', parameters, 10000, buffer)
  return response and response.result or {}
end

local function show_status(preview, status)
  for _, window in ipairs(vim.fn.win_findbuf(preview.buffer)) do
    vim.wo[window][0].statusline = (' %s: %s'):format(preview.pass, status):gsub('%%', '%%%%')
  end
end

local function show(preview, result)
  preview.result = result
  local lines = vim.split(result.text:gsub('\r\n', '\n'):gsub('\n$', ''), '\n', { plain = true })
  vim.bo[preview.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(preview.buffer, 0, -1, false, lines)
  vim.bo[preview.buffer].modifiable = false
  vim.api.nvim_buf_call(preview.buffer, vim.cmd.diffupdate)
  vim.diagnostic.set(notes, preview.source, vim.tbl_map(function(note)
    local line = note.range.start.line
    return { lnum = line, col = 0, message = note.message, source = preview.pass, severity = 'INFO' }
  end, result.notes))
  local declined = type(result.declined) == 'string' and result.declined
  local has_edit = type(result.edit) == 'table'
  show_status(preview, has_edit and ':IrlensApply applies it, q closes' or declined or 'nothing to change')
end

local function refresh(preview)
  local client = preview == current and client_of(preview.source)
  if not client then
    return
  end
  local parameters = { textDocument = vim.lsp.util.make_text_document_params(preview.source), pass = preview.pass }
  client:request('irlens/previewPass', parameters, function(failure, result)
    if preview ~= current then
      return
    elseif not failure then
      show(preview, result)
    elseif failure.code ~= CONTENT_MODIFIED then -- The edit that overtook this request asks again.
      show_status(preview, failure.message)
    end
  end, preview.source)
end

local function follow_edits(preview)
  local latest = 0
  vim.api.nvim_buf_attach(preview.source, false, {
    on_lines = function()
      latest = latest + 1
      local edit = latest
      vim.defer_fn(function()
        if edit == latest then
          refresh(preview)
        end
      end, PAUSE_MILLISECONDS)
      return preview ~= current
    end,
  })
end

local function forget(preview)
  current = nil
  vim.diagnostic.reset(notes)
  if vim.api.nvim_win_is_valid(preview.source_window) then
    vim.api.nvim_win_call(preview.source_window, vim.cmd.diffoff)
  end
end

local function close()
  if current then
    vim.api.nvim_buf_delete(current.buffer, { force = true })
  end
end

local function start(source, pass)
  close()
  local buffer = vim.api.nvim_create_buf(false, true)
  local preview = { source = source, source_window = vim.fn.bufwinid(source), buffer = buffer, pass = pass }
  current = preview
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = vim.bo[source].filetype
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.api.nvim_buf_get_lines(source, 0, -1, false))
  vim.keymap.set('n', 'q', close, { buffer = buffer, desc = 'Close the preview' })
  vim.api.nvim_create_autocmd('BufWipeout', { buffer = buffer, callback = function() forget(preview) end })
  local window = vim.api.nvim_open_win(buffer, false, { split = 'right', win = preview.source_window })
  vim.api.nvim_win_call(preview.source_window, vim.cmd.diffthis)
  vim.api.nvim_win_call(window, vim.cmd.diffthis)
  show_status(preview, 'running')
  follow_edits(preview)
  refresh(preview)
end

--- Without a `pass`, asks which.
function M.open(pass)
  local source = source_buffer()
  if not client_of(source) then
    return warn('the server is not attached to this buffer; see :checkhealth irlens')
  elseif pass then
    return start(source, pass)
  end
  local function label(item)
    return ('%s: %s'):format(item.name, item.summary)
  end
  vim.ui.select(passes(source), { prompt = 'Pass to preview', format_item = label }, function(item)
    if item then
      start(source, item.name)
    end
  end)
end

function M.complete(prefix)
  local names = vim.tbl_map(function(item) return item.name end, passes(source_buffer()))
  return vim.tbl_filter(function(name) return vim.startswith(name, prefix) end, names)
end

--- The server refuses if the file is no longer the one whose result is on show.
function M.apply()
  local client = current and client_of(current.source)
  if not (current and client and current.result and type(current.result.edit) == 'table') then
    return warn('there is nothing to apply')
  end
  local document = { uri = vim.uri_from_bufnr(current.source), version = current.result.version }
  local command = { command = 'irlens.applyPass', arguments = { { textDocument = document, pass = current.pass } } }
  client:request('workspace/executeCommand', command, function(failure)
    if failure then
      warn(failure.message)
    else
      close()
    end
  end, current.source)
end

return M

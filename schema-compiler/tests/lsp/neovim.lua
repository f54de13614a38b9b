-- Works on the open overlay through Neovim's own client, and writes down what it sees.

local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), "waited in vain for " .. what)
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))
  return answer.result
end

local function line(number)
  return vim.fn.getline(number)
end

local function put_cursor_after(text)
  vim.api.nvim_win_set_cursor(0, { 2, select(2, line(2):find(text, 1, true)) })
end

wait_for("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
seen.underlined = vim.tbl_map(function(found)
  return (found.code or found.user_data.lsp.code) .. " " .. line(found.lnum + 1):sub(found.col + 1, found.end_col)
end, vim.diagnostic.get(0))

vim.ui.select = function(choices, _, choose) choose(choices[1], 1) end
put_cursor_after('["n')
vim.lsp.buf.code_action()
wait_for("the quick fix", function() return #vim.diagnostic.get(0) == 0 end)

-- The string and the array are left open, as they are while one types.
vim.fn.setline(2, (line(2):gsub(" }$", ', computed = ["rule. }')))
put_cursor_after('"rule.')
local offers = ask("completion").items
seen.offers = vim.tbl_map(function(offer) return offer.label end, offers)
vim.lsp.util.apply_text_edits({ offers[2].textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
vim.fn.setline(2, (line(2):gsub(" }$", "] }")))

vim.fn.append(2, "acme_queue.identity = [")
wait_for("the syntax error", function() return #vim.diagnostic.get(0) > 0 end)
vim.fn.setline(3, 'acme_queue.identity = ["name"]')
wait_for("a clean file", function() return #vim.diagnostic.get(0) == 0 end)
vim.cmd("write")

put_cursor_after("rule.d")
seen.hover = ask("hover").contents.value
vim.lsp.buf.definition()
wait_for("the snapshot", function() return vim.fn.expand("%:e") == "json" end)
seen.jump = { vim.fn.expand("%:t"), line("."):sub(vim.fn.col(".")) }

vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("quitall")

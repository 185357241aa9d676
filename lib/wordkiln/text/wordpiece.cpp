#include "wordkiln/text/wordpiece.h"

#include <algorithm>
#include <array>
#include <utility>

#include "wordkiln/base/strings.h"
#include "wordkiln/base/utf8.h"

namespace wordkiln {
namespace {

constexpr int32_t kReplacement = 0xFFFD;

CodePoint code_point_at(std::string_view text, size_t at) {
  const auto byte = static_cast<uint8_t>(text[at]);
  if (byte < 0x80) return {byte, 1};
  const CodePoint point = first_code_point(text.substr(at));
  return {point.code < 0 ? kReplacement : point.code, point.size};
}

bool is_in(int32_t code, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= first && category <= last;
}

bool is_space(int32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  return code == 0x85 || is_in(code, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool is_dirt(int32_t code) {
  if (code == '\t' || code == '\n' || code == '\r') return false;
  return code == kReplacement || is_in(code, UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_CO);
}

// For BERT, ASCII symbols such as $ are punctuation too.
bool is_punctuation(int32_t code) {
  if (code >= 0x80) return is_in(code, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO);
  const char lower = ascii_lower(static_cast<char>(code));
  return code > ' ' && code <= '~' && (lower < 'a' || lower > 'z') && (code < '0' || code > '9');
}

bool is_chinese(int32_t code) {
  constexpr std::pair<int32_t, int32_t> kBlocks[] = {
      {0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},  {0x20000, 0x2A6DF},
      {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  return std::any_of(std::begin(kBlocks), std::end(kBlocks),
                     [=](auto block) { return code >= block.first && code <= block.second; });
}

// As \w matches in a regular expression.
bool is_word_character(std::string_view text, size_t at) {
  if (at >= text.size()) return false;
  while (at > 0 && is_utf8_continuation(text[at])) --at;
  const int32_t code = code_point_at(text, at).code;
  return is_in(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_NL) ||
         utf8proc_category(code) == UTF8PROC_CATEGORY_PC;
}

void append_utf8(int32_t code, std::string& out) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

std::string_view first_characters(std::string_view text, size_t count) {
  if (text.size() <= count) return text;
  size_t end = 0;
  for (; end < text.size() && count > 0; --count) end += code_point_at(text, end).size;
  return text.substr(0, end);
}

}  // namespace

size_t count_characters(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_utf8_continuation);
}

WordPiece::WordPiece(const Vocabulary& tokens, WordPieceRules rules)
    : tokens_(tokens), rules_(std::move(rules)) {
  for (size_t id = 0; id < tokens.size(); ++id)
    longest_token_ = std::max(longest_token_, tokens[id].size());
  for (const WordPieceRules::Added& token : rules_.added) {
    if (token.id >= tokens.size()) continue;  // `quantize` has pruned it
    std::string text(tokens[token.id]);
    if (token.normalized) normalize(tokens[token.id], text);
    if (text.empty()) continue;
    Literals& literals = token.normalized ? normalized_ : raw_;
    literals.first_bytes.set(static_cast<uint8_t>(text.front()));
    literals.list.push_back({std::move(text), token});
  }
  for (Literals* literals : {&raw_, &normalized_}) {
    std::stable_sort(
        literals->list.begin(), literals->list.end(),
        [](const Literal& a, const Literal& b) { return a.text.size() > b.text.size(); });
  }
}

// Adds the literals that `text` has, and calls `between` with each stretch around them.
template <class Between>
void WordPiece::split_at(const Literals& literals, std::string_view text,
                         std::vector<uint32_t>& ids, const Between& between) const {
  size_t done = 0;
  for (size_t at = 0; !literals.list.empty() && at < text.size(); ++at) {
    if (!literals.first_bytes[static_cast<uint8_t>(text[at])]) continue;
    const auto found = std::find_if(
        literals.list.begin(), literals.list.end(),
        [&](const Literal& literal) { return text.substr(at).starts_with(literal.text); });
    if (found == literals.list.end()) continue;
    const size_t end = at + found->text.size();
    const bool is_touched =
        (at > 0 && is_word_character(text, at - 1)) || is_word_character(text, end);
    if (!found->token.single_word || !is_touched) {
      between(text.substr(done, at - done));
      ids.push_back(found->token.id);
      done = end;
    }
    at = end - 1;
  }
  between(text.substr(done));
}

void WordPiece::encode(std::string_view text, std::vector<uint32_t>& ids) const {
  thread_local std::string normal;
  ids.clear();
  split_at(raw_, first_characters(text, rules_.most_characters), ids, [&](std::string_view raw) {
    normalize(raw, normal);
    split_at(normalized_, normal, ids, [&](std::string_view words) { add_words(words, ids); });
  });
  if (ids.size() > rules_.most_tokens) ids.resize(rules_.most_tokens);
  std::erase(ids, rules_.unknown);
}

void WordPiece::normalize(std::string_view text, std::string& out) const {
  out.clear();
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = code_point_at(text, at);
    if (code >= ' ' && code <= '~') {
      out += rules_.lowercases ? ascii_lower(text[at]) : text[at];
    } else if (!rules_.cleans || !is_dirt(code)) {
      append_normalized(rules_.cleans && is_space(code) ? ' ' : code, out);
    }
    at += size;
  }
}

void WordPiece::append_normalized(int32_t code, std::string& out) const {
  constexpr int32_t kDottedCapitalI = 0x130;
  constexpr int32_t kDotAbove = 0x307;
  constexpr size_t kMostParts = 4;  // of a canonical decomposition
  std::array<int32_t, kMostParts> parts{code};
  size_t count = 1;
  if (rules_.strips_accents) {
    count = utf8proc_decompose_char(code, parts.data(), kMostParts, UTF8PROC_DECOMPOSE, nullptr);
  }
  const bool stands_alone = rules_.splits_chinese && is_chinese(code);
  if (stands_alone) out += ' ';
  for (size_t i = 0; i < std::min(count, kMostParts); ++i) {
    if (rules_.strips_accents && utf8proc_category(parts[i]) == UTF8PROC_CATEGORY_MN) continue;
    append_utf8(rules_.lowercases ? utf8proc_tolower(parts[i]) : parts[i], out);
    if (rules_.lowercases && parts[i] == kDottedCapitalI) append_utf8(kDotAbove, out);
  }
  if (stands_alone) out += ' ';
}

void WordPiece::add_words(std::string_view text, std::vector<uint32_t>& ids) const {
  size_t begin = 0;
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = code_point_at(text, at);
    const bool is_token = is_punctuation(code);
    if (is_token || is_space(code)) {
      add_word(text.substr(begin, at - begin), ids);
      if (is_token) add_word(text.substr(at, size), ids);
      begin = at + size;
    }
    at += size;
  }
  add_word(text.substr(begin), ids);
}

// Takes the longest piece that fits, again and again. If some part has none, the word is unknown.
void WordPiece::add_word(std::string_view word, std::vector<uint32_t>& ids) const {
  thread_local std::string continued;
  const size_t before = ids.size();
  bool is_known =
      word.size() <= rules_.longest_word || count_characters(word) <= rules_.longest_word;
  for (size_t done = 0; is_known && done < word.size();) {
    std::string_view piece = word.substr(done, longest_token_);
    const size_t prefix = done == 0 ? 0 : rules_.prefix.size();
    if (prefix > 0) piece = continued.assign(rules_.prefix).append(piece);
    uint32_t id = Vocabulary::kAbsent;
    while (piece.size() > prefix && (id = tokens_.find(piece)) == Vocabulary::kAbsent)
      piece.remove_suffix(1);
    is_known = id != Vocabulary::kAbsent;
    ids.push_back(id);
    done += piece.size() - prefix;
  }
  if (is_known) return;
  ids.resize(before);
  ids.push_back(rules_.unknown);
}

}  // namespace wordkiln

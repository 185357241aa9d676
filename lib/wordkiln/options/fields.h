#pragma once

#include <type_traits>

#include "wordkiln/options/option_list.h"

// The kinds of field that the option list is written with.
namespace wordkiln::fields {

// A member of Options, or of its `reading`.
template <class T>
class Member {
 public:
  Member(T Options::*member) : member_(member) {}
  Member(T InputOptions::*member) : reading_member_(member) {}

  template <class Owner>
  auto& in(Owner& options) const {
    return member_ ? options.*member_ : options.reading.*reading_member_;
  }

 private:
  T Options::*member_ = nullptr;
  T InputOptions::*reading_member_ = nullptr;
};

using Names = std::span<const std::string_view>;

OptionField count(Member<uint64_t> member, uint64_t min, uint64_t max = UINT64_MAX);
OptionField count_or_auto(Member<uint64_t> member, uint64_t min, uint64_t max);
OptionField count_or_all(Member<uint64_t> member, uint64_t min, uint64_t max);
OptionField real(Member<double> member, double min, double max);
OptionField real_or_auto(Member<double> member, double min, double max);
OptionField toggle(Member<bool> member);
OptionField lengths(Member<LengthRange> member);
OptionField lengths_or_auto(Member<LengthRange> member);
OptionField interval(Member<Interval> member);
OptionField text(Member<std::string> member, std::string placeholder);
OptionField texts(Member<std::vector<std::string>> member, std::string placeholder);
OptionField path(Member<std::string> member, std::string placeholder = "FILE");
OptionField paths(Member<std::vector<std::string>> member);
OptionField choice_or_path(Member<std::string> member, Names names);

OptionField indexed_choice(Names names, std::function<void(Options&, size_t)> set,
                           std::function<size_t(const Options&)> get);

// `names` are in the order of the enumeration's values.
template <class Enum, class Owner>
OptionField choice(Enum Owner::*pointer, Names names) {
  const Member<Enum> member(pointer);
  return indexed_choice(
      names, [=](Options& options, size_t index) { member.in(options) = static_cast<Enum>(index); },
      [=](const Options& options) { return static_cast<size_t>(member.in(options)); });
}

}  // namespace wordkiln::fields

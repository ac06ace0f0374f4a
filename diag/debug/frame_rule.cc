#include "diag/debug/frame_rule.h"

#include <dwarf.h>

#include <string_view>
#include <utility>
#include <vector>

// libgcc's search for an instruction's entry in .eh_frame, which no header declares. The last of
// the three bases is the start of the function.
#pragma GCC visibility push(default)
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const uint8_t* _Unwind_Find_FDE(void* instruction, limpid::Address* bases);
#pragma GCC visibility pop

namespace limpid {
namespace {

using Base = FrameRule::Base;
using Place = FrameRule::Place;

constexpr uint64_t kFramePointer = 6;
constexpr uint64_t kStackPointer = 7;
constexpr uint64_t kReturnAddress = 16;

Base BaseOf(uint64_t reg) {
  if (reg == kStackPointer) return Base::kStackPointer;
  return reg == kFramePointer ? Base::kFramePointer : Base::kUnknown;
}

struct Cursor {
  template <class T>
  T Fixed() {
    T value;
    std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
    return value;
  }

  int64_t Leb128(bool is_signed) {
    uint64_t value = 0;
    int shift = 0;
    do {
      value |= uint64_t{*next & 0x7FU} << shift;
      shift += 7;
    } while ((*next++ & 0x80) != 0 && shift < 63);
    if (is_signed && (next[-1] & 0x40) != 0) value |= ~uint64_t{0} << shift;
    return static_cast<int64_t>(value);
  }
  int64_t Unsigned() { return Leb128(false); }
  int64_t Signed() { return Leb128(true); }

  void SkipPointer(uint8_t encoding) { next += (encoding & 7) == DW_EH_PE_udata4 ? 4 : 8; }

  Cursor Block(int64_t size) { return {std::exchange(next, next + size), next}; }

  const uint8_t* next;
  const uint8_t* end;
};

// The contents of an entry, after its length.
Cursor EntryAt(const uint8_t* start) {
  Cursor cursor{start, nullptr};
  return cursor.Block(cursor.Fixed<uint32_t>());
}

// Runs the call frame instructions of DWARF 5, section 6.4.2, up to one address.
class Interpreter {
 public:
  Interpreter(Address start, Address wanted) : location_(start), wanted_(wanted) {}

  std::optional<FrameRule> Run(Cursor entry) {
    const uint8_t* link = entry.next;
    Cursor common = EntryAt(link - entry.Fixed<uint32_t>());
    const uint8_t encoding = ReadCommonHeader(common);
    if (!Execute(common)) return std::nullopt;
    initial_ = rule_;
    entry.SkipPointer(encoding);
    entry.SkipPointer(encoding);
    if (has_extra_data_) entry.Block(entry.Unsigned());
    if (!Execute(entry) || rule_.stack_pointer.base == Base::kUnknown ||
        rule_.return_address.base <= Base::kUnchanged)
      return std::nullopt;
    return rule_;
  }

 private:
  // Returns the encoding of addresses.
  uint8_t ReadCommonHeader(Cursor& header) {
    header.next += sizeof(uint32_t) + 1;  // The id and the version.
    const std::string_view augmentation(reinterpret_cast<const char*>(header.next));
    header.next += augmentation.size() + 1;
    code_unit_ = header.Unsigned();
    data_unit_ = header.Signed();
    header.Unsigned();
    has_extra_data_ = augmentation.starts_with('z');
    uint8_t encoding = DW_EH_PE_absptr;
    if (!has_extra_data_) return encoding;
    Cursor data = header.Block(header.Unsigned());
    for (const char letter : augmentation) {
      if (letter == 'P') data.SkipPointer(data.Fixed<uint8_t>());
      if (letter == 'L') ++data.next;
      if (letter == 'R') encoding = data.Fixed<uint8_t>();
      if (letter == 'S') rule_.is_signal = true;
    }
    return encoding;
  }

  bool Execute(Cursor code) {
    while (code.next < code.end && location_ <= wanted_) {
      const auto byte = code.Fixed<uint8_t>();
      const uint8_t operand = byte & 0x3F;
      const uint8_t operation = byte > 0x3F ? byte - operand : byte;
      if (!Advance(operation, operand, code) && !DefineFrame(operation, code) &&
          !DefineRegister(operation, operand, code))
        return false;
    }
    return true;
  }

  // These three return whether the operation was theirs.
  bool Advance(uint8_t operation, uint8_t operand, Cursor& code) {
    if (operation == DW_CFA_advance_loc) location_ += operand * code_unit_;
    if (operation == DW_CFA_advance_loc1) location_ += code.Fixed<uint8_t>() * code_unit_;
    if (operation == DW_CFA_advance_loc2) location_ += code.Fixed<uint16_t>() * code_unit_;
    if (operation == DW_CFA_advance_loc4) location_ += code.Fixed<uint32_t>() * code_unit_;
    return operation == DW_CFA_advance_loc || operation == DW_CFA_nop ||
           (operation >= DW_CFA_advance_loc1 && operation <= DW_CFA_advance_loc4);
  }

  bool DefineFrame(uint8_t operation, Cursor& code) {
    Place& frame = rule_.stack_pointer;
    switch (operation) {
      case DW_CFA_def_cfa:
      case DW_CFA_def_cfa_sf:
      case DW_CFA_def_cfa_register:
        frame.base = BaseOf(code.Unsigned());
        rule_.is_stored = false;
        if (operation == DW_CFA_def_cfa) frame.offset = code.Unsigned();
        if (operation == DW_CFA_def_cfa_sf) frame.offset = code.Signed() * data_unit_;
        return true;
      case DW_CFA_def_cfa_offset:
        frame.offset = code.Unsigned();
        return true;
      case DW_CFA_def_cfa_offset_sf:
        frame.offset = code.Signed() * data_unit_;
        return true;
      case DW_CFA_def_cfa_expression:
        frame = Expression(code, true);
        rule_.is_stored = true;
        return true;
      case DW_CFA_remember_state:
        remembered_.push_back(rule_);
        return true;
      case DW_CFA_restore_state:
        if (remembered_.empty()) return false;
        rule_ = remembered_.back();
        remembered_.pop_back();
        return true;
      case DW_CFA_GNU_args_size:
        code.Unsigned();
        return true;
      default:
        return false;
    }
  }

  bool DefineRegister(uint8_t operation, uint8_t operand, Cursor& code) {
    const uint64_t reg = operation > 0x3F ? operand : code.Unsigned();
    const auto saved_at = [&](int64_t units) {
      return Place{Base::kCallersStackPointer, static_cast<int32_t>(units * data_unit_)};
    };
    Place place;
    switch (operation) {
      case DW_CFA_offset:
      case DW_CFA_offset_extended:
        place = saved_at(code.Unsigned());
        break;
      case DW_CFA_offset_extended_sf:
        place = saved_at(code.Signed());
        break;
      case DW_CFA_restore:
      case DW_CFA_restore_extended:
        place = reg == kFramePointer ? initial_.frame_pointer : initial_.return_address;
        break;
      case DW_CFA_same_value:
        place.base = Base::kUnchanged;
        break;
      case DW_CFA_expression:
        place = Expression(code, false);
        break;
      case DW_CFA_val_expression:
        code.Block(code.Unsigned());
        break;
      case DW_CFA_register:
      case DW_CFA_val_offset:
      case DW_CFA_val_offset_sf:
        code.Unsigned();
        break;
      case DW_CFA_undefined:
        break;
      default:
        return false;
    }
    if (reg == kFramePointer) rule_.frame_pointer = place;
    if (reg == kReturnAddress) rule_.return_address = place;
    return true;
  }

  // A register plus an offset, as in signal frames and in frames that realign the stack.
  static Place Expression(Cursor& code, bool ends_with_load) {
    Cursor expression = code.Block(code.Unsigned());
    const Base base = BaseOf(expression.Fixed<uint8_t>() - DW_OP_breg0);
    if (base == Base::kUnknown) return {};
    const auto offset = static_cast<int32_t>(expression.Signed());
    const bool fits = !ends_with_load || expression.Fixed<uint8_t>() == DW_OP_deref;
    return fits && expression.next == expression.end ? Place{base, offset} : Place{};
  }

  Address location_;
  const Address wanted_;
  int64_t code_unit_ = 1;
  int64_t data_unit_ = 1;
  bool has_extra_data_ = false;
  FrameRule rule_;
  FrameRule initial_;
  std::vector<FrameRule> remembered_;
};

}  // namespace

std::optional<FrameRule> FrameRule::At(Address instruction) {
  Address bases[3] = {};
  const uint8_t* entry = _Unwind_Find_FDE(PointerTo(instruction), bases);
  if (entry == nullptr) return std::nullopt;
  return Interpreter(bases[2], instruction).Run(EntryAt(entry));
}

}  // namespace limpid

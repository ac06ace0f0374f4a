#include "check/variables/fit.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/hash.h"
#include "check/per_runtime.h"

namespace limpid::check::variables {
namespace {

using Form = VariableType::Form;
using mpi::Count;
using mpi::Datatype;
using mpi::Primitive;

constexpr const char* kDoubtOfOptimizer =
    "The code is optimized, so something else may have taken the variable's place; at -O0 that is "
    "certain.";
constexpr const char* kDoubtOfReuse = "The array may be used for another type on purpose.";

// A number, or half of a complex one.
struct Scalar {
  bool operator==(const Scalar&) const = default;

  Form form;
  int64_t size;
};

Scalar ScalarOf(const VariableType& type) {
  return type.form == Form::kComplex ? Scalar{Form::kReal, type.size / 2}
                                     : Scalar{type.form, type.size};
}

Scalar ScalarOf(const Datatype& basic) {
  const Primitive primitive = basic.primitive();
  if (primitive >= Primitive::kFloatComplex) return {Form::kReal, basic.size() / 2};
  if (primitive >= Primitive::kFloat) return {Form::kReal, basic.size()};
  const bool is_integer = primitive >= Primitive::kInt8 || basic.name == "MPI_CHARACTER";
  return {is_integer ? Form::kInteger : Form::kAnything, basic.size()};
}

// Programs use these as they would MPI_BYTE.
bool IsCharacter(const Datatype& basic) {
  return basic.size() == 1 && basic.primitive() != Primitive::kLogical8;
}

// The scalar that has a byte.
struct Leaf {
  const VariableType* type;  // Null for padding.
  int64_t offset;            // Within it.
  std::string path = {};     // ".mass"
};

Leaf LeafAt(TypeId id, int64_t offset, int depth = 0) {
  constexpr int kDeepest = 64;
  const VariableType& type = TypeOf(depth == kDeepest ? 0 : id);
  if (type.form == Form::kArray)
    return LeafAt(type.inner, offset % std::max<int64_t>(1, TypeOf(type.inner).size), depth + 1);
  if (type.form != Form::kRecord) return {&type, offset};
  // A member may lie in the padding of a base class.
  for (const VariableType::Member& member : type.members | std::views::reverse) {
    if (member.offset > offset || offset - member.offset >= TypeOf(member.type).size) continue;
    Leaf leaf = LeafAt(member.type, offset - member.offset, depth + 1);
    if (leaf.type == nullptr) continue;
    if (!member.name.empty() && member.name[0] != '_') leaf.path.insert(0, "." + member.name);
    return leaf;
  }
  return {type.has_unknown_members ? &TypeOf(0) : nullptr, 0};
}

const VariableType& ElementOf(TypeId id) {
  while (TypeOf(id).form == Form::kArray) id = TypeOf(id).inner;
  return TypeOf(id);
}

// An address may travel as an integer.
bool Fits(const Leaf& leaf, Scalar wanted) {
  if (leaf.type == nullptr) return false;
  if (leaf.type->form == Form::kAnything) return true;
  Scalar there = ScalarOf(*leaf.type);
  if (there.form == Form::kPointer) there.form = Form::kInteger;
  return there == wanted && leaf.offset % wanted.size == 0;
}

std::string Describe(const Found& found, const Leaf& leaf) {
  const Variable& variable = found.variable;
  const std::string where = variable.declared.empty() ? "" : Cat(" (", variable.declared, ")");
  if (leaf.type == nullptr) return Cat("has the padding of ", variable.name, where);
  return Cat(variable.is_lead   ? "is what "
             : leaf.offset == 0 ? "is "
                                : "is inside ",
             variable.name, leaf.path, where, variable.is_lead ? " points to" : "", ", which is ",
             leaf.type->name);
}

const char* DoubtAbout(const Found& found, const Leaf& leaf, Scalar wanted) {
  const Variable& variable = found.variable;
  if (variable.is_lead) return "Only a pointer's type says so, and the memory may hold another.";
  if (variable.is_uncertain) return kDoubtOfOptimizer;
  if (!variable.is_fortran || TypeOf(variable.type).form != Form::kArray) return "";
  // Between an array and the call, a dummy argument may have given it another type.
  const bool is_other_kind = leaf.type != nullptr && ScalarOf(*leaf.type).form == wanted.form;
  return is_other_kind && IsCallersOwn(found) ? "" : kDoubtOfReuse;
}

class Comparison {
 public:
  Comparison(const Found& found, const mpi::ConstBuffer& buffer)
      : found_(found), buffer_(buffer), element_(ElementOf(found.variable.type)) {}

  std::optional<Misfit> Run() {
    Visit(buffer_.type(), buffer_.count());
    return misfit_;
  }

 private:
  static constexpr int kMostElements = 1024;

  bool is_over() const { return misfit_ || elements_ >= kMostElements; }

  void Visit(const Datatype& type, Count count) {
    if (type.size() == 0) return;
    for (Count copy = 0; copy < count && !is_over(); ++copy) {
      if (type.map().signature.empty()) Compare(*type.map().element);
      for (const mpi::TypeMap::Part& part : type.map().signature) Visit(*part.type, part.count);
    }
  }

  void Compare(const Datatype& basic) {
    Address address = 0;
    buffer_.ForEachRange(packed_, 1, [&](Bytes byte) { address = AddressOf(byte.data()); });
    packed_ += basic.size();
    ++elements_;
    const Scalar wanted = ScalarOf(basic);
    if (wanted.form == Form::kAnything || IsCharacter(basic)) return;
    for (int64_t part = 0; part < basic.size() && !misfit_; part += wanted.size) {
      // What follows the struct that a pointer leads to may be of any type.
      const Address offset = address + part - found_.start;
      if (offset >=
          static_cast<Address>(found_.variable.is_lead ? element_.size : found_.variable.size))
        return;
      const Leaf leaf = LeafAt(found_.variable.type, static_cast<int64_t>(offset));
      if (!Fits(leaf, wanted)) {
        misfit_ = {Cat(Describe(found_, leaf), ", where its datatype has ", basic.Describe()),
                   DoubtAbout(found_, leaf, wanted)};
        if (*misfit_->doubt == '\0' && CopiesWholeRecords())
          misfit_->doubt = "Whole structs may be meant as raw words, for which MPI_BYTE is right.";
      } else if (IsPointerToSuch(leaf, basic)) {
        misfit_ = {Cat(Describe(found_, leaf), " to such values, and not the values"),
                   "The address may be meant, for which MPI_AINT is right."};
      }
    }
  }

  static bool IsPointerToSuch(const Leaf& leaf, const Datatype& basic) {
    return leaf.type->form == Form::kPointer && basic.name != "MPI_AINT" &&
           ScalarOf(TypeOf(leaf.type->inner)) == ScalarOf(basic);
  }

  bool CopiesWholeRecords() const {
    const auto differs = [&](const VariableType::Member& member) {
      return ScalarOf(ElementOf(member.type)) != ScalarOf(ElementOf(element_.members[0].type));
    };
    return buffer_.type().map().element != nullptr && buffer_.is_contiguous() &&
           std::ranges::any_of(element_.members, differs) && buffer_.size() % element_.size == 0 &&
           (AddressOf(buffer_.first_byte()) - found_.start) % element_.size == 0;
  }

  const Found& found_;
  const mpi::ConstBuffer& buffer_;
  const VariableType& element_;
  Count packed_ = 0;
  int elements_ = 0;
  std::optional<Misfit> misfit_;
};

// Characters that cover whole elements stand for their bytes, unless they are just as many.
std::optional<Misfit> FindTooFewCharacters(const Found& found, const mpi::ConstBuffer& buffer) {
  const VariableType& element = ElementOf(found.variable.type);
  const bool counts_elements =
      !found.variable.is_lead && buffer.size() * element.size == found.variable.size;
  if (element.size == 1 || !buffer.type().is_elementary() ||
      ScalarOf(buffer.type()).form == Form::kAnything ||
      (buffer.size() % element.size == 0 && !counts_elements))
    return std::nullopt;
  return Misfit{
      Cat(Describe(found, {&element, 0}), ", where its datatype has ", buffer.type().name),
      "Some of its bytes may be meant, for which MPI_BYTE is right."};
}

struct Fitting {
  explicit Fitting(const mpi::Runtime& /*runtime*/) {}

  std::unordered_set<uint64_t> comparisons;
};

}  // namespace

std::optional<Misfit> FindOverrun(const Found& found, ConstBytes span) {
  const Variable& variable = found.variable;
  const auto first = static_cast<int64_t>(AddressOf(span.data()) - found.start);
  const int64_t end = first + std::ssize(span);
  if (first >= 0 && end <= variable.size) return std::nullopt;
  // In C, that is a flexible array member.
  const bool is_in_storage = first >= 0 && end <= variable.storage;
  if (is_in_storage && !variable.is_fortran) return std::nullopt;
  return Misfit{Cat("reaches from byte ", first, " to ", end - 1, " of ", found.Describe(),
                    ", which has ", Plural(variable.size, "byte")),
                variable.is_uncertain ? kDoubtOfOptimizer
                : is_in_storage
                    ? "It stays within the common block, whose next variables may be meant."
                    : ""};
}

std::optional<Misfit> FindWrongType(const Found& found, const mpi::ConstBuffer& buffer) {
  // Fortran passes an expression in a temporary, to which an optimizer often lends a scalar's
  // place.
  if (found.variable.is_uncertain && found.variable.is_fortran && !found.variable.is_lead &&
      TypeOf(found.variable.type).form != Form::kArray)
    return std::nullopt;
  const VariableType& element = ElementOf(found.variable.type);
  if (element.form == Form::kAnything || element.size == 0) return std::nullopt;
  const Datatype* basic = buffer.type().map().element;
  const auto offset = static_cast<int64_t>(buffer.address() - found.start);
  if (basic != nullptr && basic->map().signature.empty() && element.form != Form::kRecord) {
    if (IsCharacter(*basic)) return FindTooFewCharacters(found, buffer);
    const Scalar wanted = ScalarOf(*basic);
    if (wanted == ScalarOf(element) && buffer.type().is_elementary() && offset % wanted.size == 0)
      return std::nullopt;
  }

  constexpr size_t kMostRemembered = 1 << 16;
  constexpr Count kManyCopies = 16;
  std::unordered_set<uint64_t>& fitting = PerRuntime<Fitting>::Get().comparisons;
  const uint64_t key = Mix(Mix(found.variable.type, offset % element.size),
                           Mix(buffer.type().id(), std::min(buffer.count(), kManyCopies)));
  if (fitting.contains(key)) return std::nullopt;
  std::optional<Misfit> misfit = Comparison(found, buffer).Run();
  if (fitting.size() == kMostRemembered) fitting.clear();
  if (!misfit) fitting.insert(key);
  return misfit;
}

std::optional<Misfit> FindWrongInteger(const Found& found, Address address, int64_t size) {
  const Scalar wanted{Form::kInteger, size};
  const Leaf leaf = LeafAt(found.variable.type, static_cast<int64_t>(address - found.start));
  if (Fits(leaf, wanted)) return std::nullopt;
  return Misfit{Cat(Describe(found, leaf), ", and not an integer of ", size, " bytes"),
                DoubtAbout(found, leaf, wanted)};
}

}  // namespace limpid::check::variables

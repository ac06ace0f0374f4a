#include "mpi/api/call.h"
#include "mpi/api/tool_interface.h"
#include "mpi/bodies/environment/running.h"
#include "mpi/bodies/tool/tool_results.h"
#include "mpi/tool/control_variables.h"
#include "mpi/tool/events.h"
#include "mpi/tool/performance_variables.h"

// The tool interface's life, its enumerations and its categories.
namespace limpid::api {

using namespace mpi;

namespace {

// A category holds what has its name as a prefix.
struct Category {
  std::string_view name;
  std::string_view help;
};

constexpr Category kCategoryTable[] = {
    {"btl", "The transports"},
    {"check", "The debug build's checks"},
    {"mca", "Where parameters come from"},
    {"memchecker", "What Valgrind is told"},
    {"mpi", "The behaviour of MPI calls"},
    {"network", "What concerns other hosts"},
    {"osc", "One-sided communication"},
    {"plm", "Starting processes on other hosts"},
    {"pml", "Point-to-point messages"},
    {"chaos", "Disturbing and replaying the debug build's network"},
    {"trace", "Recording fragments"},
};
constexpr std::span<const Category> kCategories = kCategoryTable;

template <class Spec>
std::vector<int> Members(int category, std::span<const Spec> all) {
  const std::string_view prefix = AtIndex(kCategories, category).name;
  std::vector<int> members;
  for (int i = 0; i < std::ssize(all); ++i) {
    if (all[i].name.starts_with(prefix)) members.push_back(i);
  }
  return members;
}

void GiveSome(const std::vector<int>& members, std::span<int> indices) {
  std::copy_n(members.begin(), std::min(members.size(), indices.size()), indices.begin());
}

struct Enumeration {
  explicit Enumeration(MPI_T_enum handle) {
    const auto number = HandleCast<uintptr_t>(handle);
    if (number == kEventElementsEnum) {
      for (const tool::EventElement& element : tool::EventElements()) items.push_back(element.name);
    } else if (number - kFirstChoiceEnum < AllParameters().size()) {
      const ParameterSpec& spec = AllParameters()[number - kFirstChoiceEnum];
      name = spec.name;
      items = Split(spec.choices, ',');
    }
    if (items.empty()) Raise(MPI_T_ERR_INVALID_HANDLE, "argument enumtype is no enumeration");
  }

  std::string_view name = "pml_message";
  std::vector<std::string_view> items;
};

}  // namespace

void T_init_thread(int required, int& provided) {
  ThreadLevelName(required);
  if (required == MPI_THREAD_MULTIPLE) LibraryLock::Enable();
  ++tool_interface_users;
  provided = required;
}

void T_finalize() {
  if (--tool_interface_users != 0) return;
  for (HandleTable* table : {&tool::ControlVariable::handles, &tool::PerformanceSession::handles,
                             &tool::PerformanceVariable::handles, &tool::EventRegistration::handles,
                             &tool::Event::handles}) {
    table->Clear();
  }
}

void T_enum_get_info(MPI_T_enum enumtype, int* num, char* name, int* name_len) {
  const Enumeration enumeration(enumtype);
  Give(num, static_cast<int>(enumeration.items.size()));
  GiveString(enumeration.name, name, name_len);
}

void T_enum_get_item(MPI_T_enum enumtype, int index, int* value, char* name, int* name_len) {
  const Enumeration enumeration(enumtype);
  if (index < 0 || index >= std::ssize(enumeration.items))
    Raise(MPI_T_ERR_INVALID_ITEM, "there is no item ", index);
  Give(value, index);
  GiveString(enumeration.items[index], name, name_len);
}

void T_category_get_num(int& num_cat) { num_cat = kCategories.size(); }

// The categories never change.
void T_category_changed(int& update_number) { update_number = 0; }

void T_category_get_index(std::string_view name, int& cat_index) {
  cat_index = IndexOf(kCategories, name);
}

void T_category_get_info(int cat_index, char* name, int* name_len, char* desc, int* desc_len,
                         int* num_cvars, int* num_pvars, int* num_categories) {
  const Category& category = AtIndex(kCategories, cat_index);
  GiveString(category.name, name, name_len);
  GiveString(category.help, desc, desc_len);
  Give(num_cvars, static_cast<int>(Members(cat_index, AllParameters()).size()));
  Give(num_pvars, static_cast<int>(Members(cat_index, tool::AllMeasures()).size()));
  Give(num_categories, 0);
}

void T_category_get_num_events(int cat_index, int& num_events) {
  num_events = static_cast<int>(Members(cat_index, tool::AllEvents()).size());
}

void T_category_get_cvars(int cat_index, std::span<int> indices) {
  GiveSome(Members(cat_index, AllParameters()), indices);
}

void T_category_get_pvars(int cat_index, std::span<int> indices) {
  GiveSome(Members(cat_index, tool::AllMeasures()), indices);
}

void T_category_get_events(int cat_index, std::span<int> indices) {
  GiveSome(Members(cat_index, tool::AllEvents()), indices);
}

// No category holds another.
void T_category_get_categories(int cat_index, std::span<int> /*indices*/) {
  AtIndex(kCategories, cat_index);
}

}  // namespace limpid::api

#pragma once

#include <string_view>

namespace limpid::api {

// The library runs while it has a user: the world, or a session. The first start is collective.
void StartUsing(int thread_level);
// `job_has_met` if all ranks have just been through a barrier on their way here.
void StopUsing(bool job_has_met);

// Both raise an error if there is no such level.
std::string_view ThreadLevelName(int level);
int ThreadLevelNamed(std::string_view name);

}  // namespace limpid::api

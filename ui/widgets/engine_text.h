#pragma once

#include <QString>

#include <exception>
#include <string_view>

namespace headroom::ui {

/// One of the engine's messages, without the hints in parentheses that name a flag or a command.
QString engineText(std::string_view message);
QString engineText(const std::exception& exception);

} // namespace headroom::ui

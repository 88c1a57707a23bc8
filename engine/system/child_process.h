#pragma once

#include "engine/core/path.h"

#include <QStringList>

class QProcess;

namespace headroom {

/// Starts one of Headroom's helper programs, or throws. It gets no console window and no Ctrl+C,
/// and is tied to this process.
void startChild(QProcess& child, const Path& program, const QStringList& arguments);

} // namespace headroom

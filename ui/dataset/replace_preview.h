#pragma once

#include "engine/commands/dataset/import.h"

class QDialog;
class QWidget;

namespace headroom::ui {

/// A dialog that lists what a dry run would change in each image. Accepting it means to go ahead.
QDialog* replacePreview(const ImportReport& dryRun, QWidget* parent);

} // namespace headroom::ui

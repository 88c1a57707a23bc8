#pragma once

#include "engine/commands/machine/diagnostics.h"
#include "ui/widgets/background_task.h"

#include <QDialog>

class QPlainTextEdit;

namespace headroom::ui {

class Banner;

/// What `headroom doctor` says, to read and to copy. It deletes itself when it is closed.
class DiagnosticsDialog : public QDialog {
    Q_OBJECT

public:
    explicit DiagnosticsDialog(QWidget* parent);

private:
    void examine(bool withSelfTest);
    void addCuda();

    Banner* m_banner;
    QPlainTextEdit* m_report;
    BackgroundTask m_task;
};

} // namespace headroom::ui

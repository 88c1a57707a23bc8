#include "ui/shell/diagnostics_dialog.h"

#include "engine/commands/machine/cuda_archive.h"
#include "engine/commands/machine/self_test.h"
#include "engine/core/qt_strings.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"
#include "ui/widgets/task_indicator.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>

namespace headroom::ui {

DiagnosticsDialog::DiagnosticsDialog(QWidget* parent)
    : QDialog(parent), m_banner(new Banner), m_report(new QPlainTextEdit)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Diagnostics"));
    m_report->setObjectName("report");
    m_report->setAccessibleName(tr("Report"));
    m_report->setReadOnly(true);
    m_report->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));

    QPushButton* test =
        button("selfTest", tr("Run the &self-test"), this, [this] { examine(true); });
    test->setToolTip(tr("Trains and exports a tiny model, and tests recovery from running out of "
                        "memory. It takes up to a minute."));
    QPushButton* cuda =
        button("addCuda", tr("&Add the CUDA archive…"), this, [this] { addCuda(); });
    QPushButton* copy = button("copyReport", tr("&Copy"), this, [this] {
        QApplication::clipboard()->setText(m_report->toPlainText());
    });
    for (QPushButton* each : {test, cuda, copy})
        connect(&m_task, &BackgroundTask::runningChanged, each, &QWidget::setDisabled);
    connect(&m_task, &BackgroundTask::failed, m_banner, &Banner::showError);

    setLayout(column({m_banner,
                      {m_report, 1},
                      new TaskIndicator(m_task),
                      row({test, cuda, {}, copy, button("closeReport", tr("Close"), this, [this] {
                               close();
                           })})}));
    layout()->setContentsMargins(12, 12, 12, 12);
    resize(digitsWidth(115), digitsWidth(55));
    examine(false);
}

void DiagnosticsDialog::examine(bool withSelfTest)
{
    const auto diagnosis = std::make_shared<Diagnosis>();
    m_banner->dismiss();
    m_task.start(
        [=](const Monitor& monitor) {
            monitor.advance({tr("Looking for devices").toStdString()});
            *diagnosis = diagnose();
            if (withSelfTest)
                diagnosis->checks = runSelfTest(monitor);
        },
        [this, diagnosis] {
            m_report->setPlainText(engineText(diagnosis->report()));
            if (!diagnosis->isSound())
                m_banner->showError(
                    tr("The diagnostics found a problem. See the report below for details."));
        });
}

void DiagnosticsDialog::addCuda()
{
    const QString archive = QFileDialog::getOpenFileName(this, tr("Headroom's CUDA archive"), {},
                                                         tr("Zip archives (*.zip)"));
    if (!archive.isEmpty())
        m_task.start(std::bind_front(addCudaArchive, toPath(archive)), [this] { examine(false); });
}

} // namespace headroom::ui

#include "moc_diagnostics_dialog.cpp"

#include "ui/export/export_page.h"

#include "engine/commands/editing.h"
#include "engine/core/files.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QCommandLinkButton>
#include <QFileDialog>

namespace headroom::ui {

ExportPage::ExportPage(Document& document, QWidget* parent)
    : QWidget(parent), m_document(document), m_banner(new Banner)
{
    QWidget* labels =
        makeChoice(tr("Export the labels as COCO…"),
                   tr("With copies of the labelled images, by split, for other tools."), tr("coco"),
                   [](const Path& project, const Path& folder, const Monitor& monitor) {
                       return exportDataset(project, "coco", folder, monitor).images;
                   });
    QWidget* backup = makeChoice(tr("Back up the project…"),
                                 tr("Labels, images and runs in one folder, which opens anywhere."),
                                 tr("backup"), backUpProject);
    QLabel* weights = hintLabel(tr("A trained model is the file best.safetensors in its run's "
                                   "folder. 'headroom predict' needs nothing else."));
    setLayout(column({m_banner,
                      {},
                      row({{}, column({labels, backup, new TaskIndicator(m_task), weights}), {}}),
                      {},
                      {}}));
    connect(&m_task, &BackgroundTask::noticed, m_banner, &Banner::showNotice);
    connect(&m_task, &BackgroundTask::failed, m_banner, &Banner::showError);
}

QWidget* ExportPage::makeChoice(const QString& title, const QString& explanation,
                                const QString& suffix, const Writer& write)
{
    auto* choice = new QCommandLinkButton(title, explanation);
    choice->setFixedWidth(digits(70));
    choice->setIcon(QIcon(":/icons/export.svg"));
    choice->setIconSize({28, 28});
    connect(&m_task, &BackgroundTask::runningChanged, choice, &QWidget::setDisabled);
    connect(choice, &QCommandLinkButton::clicked, this, [this, suffix, write] {
        const QString place =
            QFileDialog::getExistingDirectory(this, tr("Where should the new folder go?"));
        if (place.isEmpty())
            return;
        const Path project = m_document.folder();
        const Path folder =
            unusedFolder(toPath(place), toUtf8(project.filename()) + ' ' + suffix.toStdString());
        m_banner->dismiss();
        m_task.start([=](const Monitor& monitor) {
            const std::size_t images = write(project, folder, monitor);
            monitor.notice(tr("Written to %2. Images: %L1.")
                               .arg(images)
                               .arg(pathToQString(folder))
                               .toStdString());
        });
    });
    return choice;
}

} // namespace headroom::ui

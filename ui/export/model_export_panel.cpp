#include "ui/export/model_export_panel.h"

#include "ui/document/run_picker.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QCheckBox>
#include <QDesktopServices>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QFormLayout>

namespace headroom::ui {
namespace {

/// In the order of the list.
enum Kind { Complete, Raw, Weights };

} // namespace

ModelExportPanel::ModelExportPanel(Document& document, Banner& banner, QWidget* parent)
    : QGroupBox(tr("Model"), parent),
      m_document(document),
      m_banner(banner),
      m_runs(new RunPicker(document)),
      m_kind(new QComboBox),
      m_explanation(plainLabel({})),
      m_threshold(new QDoubleSpinBox),
      m_half(new QCheckBox(tr("Half &precision: half the file size, verified by its score"))),
      m_export(button("exportModel", tr("E&xport and verify…"), this, [this] { askForFile(); })),
      m_findings(new QFormLayout)
{
    setLayout(column({makeForm(), row({m_export, {}}), new TaskIndicator(m_task), m_findings, {}}));
    layout()->setContentsMargins(12, 12, 12, 12);
    layout()->setSpacing(14);

    connect(m_runs, &RunPicker::changed, this, &ModelExportPanel::refresh);
    connect(m_kind, &QComboBox::currentIndexChanged, this, &ModelExportPanel::refresh);
    connect(&m_task, &BackgroundTask::runningChanged, this, &ModelExportPanel::refresh);
    connect(&m_task, &BackgroundTask::noticed, &banner, &Banner::showNotice);
    connect(&m_task, &BackgroundTask::failed, &banner, &Banner::showError);
    refresh();
}

QLayout* ModelExportPanel::makeForm()
{
    m_runs->setObjectName("exportRun");
    m_kind->setObjectName("modelFormat");
    m_kind->addItems({tr("ONNX, complete"), tr("ONNX, raw"), tr("safetensors")});
    m_explanation->setWordWrap(true);
    m_threshold->setRange(0, 1);
    m_threshold->setSingleStep(0.05);
    m_threshold->setObjectName("exportThreshold");
    m_threshold->setSpecialValueText(tr("The run's best"));
    m_threshold->setToolTip(tr("The lowest score that the file reports. The run's best is the "
                               "threshold that the Review page suggests."));

    auto* form = new QFormLayout;
    form->setSpacing(8);
    form->addRow(tr("R&un"), m_runs);
    form->addRow(tr("F&ormat"), m_kind);
    form->addRow(QString(), m_explanation);
    form->addRow(tr("Thre&shold"), m_threshold);
    form->addRow(QString(), m_half);
    return form;
}

void ModelExportPanel::refresh()
{
    const QStringList explanations{
        tr("Takes an image of any size, and gives the same boxes as Headroom. For ONNX Runtime."),
        tr("Takes batches of images of a fixed size, and leaves resizing and non-maximum "
           "suppression to your code. For TensorRT and OpenCV."),
        tr("Only the weights, for use in Headroom on another machine.")};
    m_explanation->setText(m_runs->hasTrainedRun() ? explanations.at(m_kind->currentIndex())
                                                   : tr("Train a run first, on the Train page."));
    m_threshold->setEnabled(m_kind->currentIndex() != Weights);
    m_export->setEnabled(m_runs->hasTrainedRun() && !m_task.isRunning());
}

ModelExportRequest ModelExportPanel::request() const
{
    return {
        .run = m_runs->run().value_or(Path()),
        .format = m_kind->currentIndex() == Weights ? ModelFormat::Safetensors : ModelFormat::Onnx,
        .raw = m_kind->currentIndex() == Raw,
        .fp16 = m_half->isChecked(),
        .threshold = m_threshold->value() > 0 ? std::optional(m_threshold->value()) : std::nullopt,
        .replace = true}; // The dialog has asked.
}

void ModelExportPanel::askForFile()
{
    const QString extension = toQString(nameOf(request().format));
    auto* dialog = new QFileDialog(this, tr("Export the model"), pathToQString(m_document.folder()),
                                   "*." + extension);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(extension);
    dialog->selectFile(pathToQString(request().run.filename()) + (request().raw ? "-raw." : ".") +
                       extension);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& file) { exportTo(toPath(file)); });
    dialog->open();
}

void ModelExportPanel::exportTo(const Path& file)
{
    ModelExportRequest wanted = request();
    wanted.file = file;
    m_banner.dismiss();
    clearFindings();
    const auto result = std::make_shared<ExportedModel>();
    m_task.start([=](const Monitor& monitor) { *result = exportModel(wanted, monitor); },
                 [this, result] { present(*result); });
}

void ModelExportPanel::present(const ExportedModel& exported)
{
    QLabel* verdict = plainLabel(
        tr("%1 was exported and verified.").arg(pathToQString(exported.request.file.filename())));
    verdict->setObjectName("exportVerdict");
    QFont bold = verdict->font();
    bold.setBold(true);
    verdict->setFont(bold);
    m_findings->addRow(verdict);
    for (const auto& [name, value] : exported.summaryRows())
        m_findings->addRow(toQString(name), plainLabel(toQString(value)));
    const QUrl folder = QUrl::fromLocalFile(pathToQString(exported.companion()));
    const QString title = exported.request.format == ModelFormat::Onnx
                              ? tr("Show the model card and samples")
                              : tr("Show the model card");
    m_findings->addRow(
        row({button("showCompanion", title, this, [folder] { QDesktopServices::openUrl(folder); }),
             {}}));
}

void ModelExportPanel::clearFindings()
{
    while (m_findings->rowCount() > 0)
        m_findings->removeRow(0);
}

} // namespace headroom::ui

#include "moc_model_export_panel.cpp"

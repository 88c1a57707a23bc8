#include "ui/train/model_dialog.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QTreeWidget>

namespace headroom::ui {
namespace {

enum Column { Name, Parameters, Memory, Speed, AccuracyHere, Accuracy, Weights, Summary };

QString bestScoreOf(const CatalogueEntry& model, const std::vector<RunRecord>& runs)
{
    QString text;
    for (double highest = 0; const RunRecord& run : runs) {
        if (const std::optional<ValidationEvent> best = run.history.best();
            best && run.settings.model == model.name && best->metrics.primary() >= highest) {
            highest = best->metrics.primary();
            text = QString("%L1 (%2)")
                       .arg(highest, 0, 'f', 2)
                       .arg(pathToQString(run.folder.filename()));
        }
    }
    return text;
}

QTreeWidgetItem* itemFor(const CatalogueEntry& model, const RecommendationInputs& given,
                         const std::vector<RunRecord>& runs, bool recommended)
{
    const auto& [parameters, leastMemory, speed] = model.footprint;
    auto* item = new QTreeWidgetItem(
        {toQString(model.name),
         ModelDialog::tr("%L1 M").arg(static_cast<double>(parameters) / 1e6, 0, 'f', 1),
         toQString(formatBytes(leastMemory)), ModelDialog::tr("%L1×").arg(speed, 0, 'f', 2),
         bestScoreOf(model, runs), toQString(measuredAccuracyOf(model.name)),
         model.pretrained ? toQString(model.pretrained->data + ", " + model.pretrained->licence)
                          : ModelDialog::tr("none"),
         toQString(model.summary)});
    QFont font = item->font(Name);
    font.setBold(recommended);
    item->setFont(Name, font);
    for (const Column column : {Parameters, Memory, Speed})
        item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    if (!isLikelyToFit(model, given)) {
        item->setForeground(Memory, errorColour());
        item->setText(Memory, ModelDialog::tr("%1, too much").arg(item->text(Memory)));
    }
    return item;
}

} // namespace

ModelDialog::ModelDialog(const RecommendationInputs& given, const std::vector<RunRecord>& runs,
                         const QString& current, QWidget* parent)
    : QDialog(parent)
{
    setWindowTitle(tr("Choose a model"));
    setAttribute(Qt::WA_DeleteOnClose);
    const Recommendation best = recommendModel(given);

    auto* table = new QTreeWidget;
    table->setObjectName("models");
    table->setAccessibleName(tr("Models"));
    table->setRootIsDecorated(false);
    table->setHeaderLabels({tr("Model"), tr("Parameters"), tr("Least memory"), tr("Speed"),
                            tr("Best here"), tr("AP on BCCD"), tr("Weights, licence"), QString()});
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    for (const CatalogueEntry& model : listedModels())
        table->addTopLevelItem(itemFor(model, given, runs, model.name == best.model));
    table->setCurrentItem(
        table->findItems(current, Qt::MatchExactly).value(0, table->topLevelItem(0)));

    QLabel* advice = plainLabel(tr("With auto, a run chooses its model from a look at your images. "
                                   "Recommended otherwise: %1. %2")
                                    .arg(toQString(best.model), toQString(best.reason)));
    advice->setObjectName("recommendation");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    setLayout(column(
        {advice,
         {table, 1},
         quietLabel(tr(
             "Memory and speed are for training on a CPU: memory at 640 px, and speed relative to "
             "the first model.\nBest here is the val score of this project's best run. BCCD is a "
             "set of 364 blood smears; a model that shows nothing has not been measured.")),
         buttons}));
    layout()->setContentsMargins(12, 12, 12, 12);
    resize(digitsWidth(150), sizeHint().height());

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(table, &QTreeWidget::itemDoubleClicked, this, &QDialog::accept);
    connect(this, &QDialog::accepted, this,
            [this, table] { emit chosen(table->currentItem()->text(Name)); });
}

} // namespace headroom::ui

#include "moc_model_dialog.cpp"

#include "ui/dataset/problem_panel.h"

#include "engine/commands/dataset/check.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/health.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <QListWidget>

namespace headroom::ui {

ProblemPanel::ProblemPanel(Document& document, const QList<QAction*>& remedies, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_summary(quietLabel()),
      m_list(new QListWidget),
      m_merge(button("mergeTwins", {}, this,
                     [this] {
                         m_merge->hide();
                         m_document.attempt(tr("Merge classes"), [this] {
                             return mergeClasses(m_document.dataset(), m_twins.first,
                                                 m_twins.second);
                         });
                     })),
      m_check(std::bind_front(&ProblemPanel::list, this),
              std::bind_front(&QLabel::setText, m_summary))
{
    m_summary->setWordWrap(true);
    m_list->setObjectName("problems");
    m_list->setAccessibleName(tr("Problems"));
    m_list->setWordWrap(true);
    m_list->setSpacing(5);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QBoxLayout* buttons = row({});
    for (QAction* remedy : remedies)
        buttons->addWidget(buttonFor(remedy));
    setLayout(column({m_summary, m_list, m_merge, buttons}));
    m_merge->hide();
    connect(&m_check.task(), &BackgroundTask::progressed, this,
            [this](const QString& activity, int percent) {
                if (percent > 0)
                    m_summary->setText(tr("%1: %L2%").arg(activity).arg(percent));
            });
    layout()->setContentsMargins(8, 8, 8, 8);

    for (const auto signal : {&QListWidget::clicked, &QListWidget::activated})
        connect(m_list, signal, this,
                [this](const QModelIndex& index) { openImageOf(index.row()); });
    connect(&document, &Document::opened, this, &ProblemPanel::check);
    connect(&document, &Document::stored, this, &ProblemPanel::check);
}

void ProblemPanel::check()
{
    if (!isVisible())
        return;
    m_summary->setText(tr("Checking…"));
    m_check.ask(std::bind_front(checkProject, m_document.folder(), Overrides()));
}

void ProblemPanel::list(std::vector<Problem> problems)
{
    constexpr std::size_t mostShown = 500;
    m_problems = std::move(problems);
    offerMerge();
    m_list->clear();
    for (const auto& [file, message] :
         std::span(m_problems).first(std::min(m_problems.size(), mostShown)))
        m_list->addItem(engineText(badInput(message, file.filename()).what()));
    if (m_problems.size() > mostShown)
        m_summary->setText(tr("Showing the first %L1 of %L2 problems. Click one to open its image.")
                               .arg(mostShown)
                               .arg(m_problems.size()));
    else
        m_summary->setText(m_problems.empty() ? tr("No problems found.")
                                              : tr("Click a problem to open its image."));
}

void ProblemPanel::offerMerge()
{
    const Dataset& dataset = m_document.dataset();
    const auto twins = twinClasses(dataset);
    m_merge->setVisible(!twins.empty());
    if (twins.empty())
        return;
    m_twins = twins.front();
    const auto name = [&dataset](ClassId id) {
        return toQString(dataset.classWithId(id).name).replace('&', "&&");
    };
    m_merge->setText(tr("Merge '%1' into '%2'").arg(name(m_twins.first), name(m_twins.second)));
}

void ProblemPanel::openImageOf(int row)
{
    // An import's problem belongs to a label file, which is named as its image is or quotes it.
    const auto& [file, message] = m_problems.at(static_cast<std::size_t>(row));
    const std::vector<Image>& images = m_document.dataset().images;
    auto found = std::ranges::find(images, file, &Image::file);
    if (found == images.end())
        found = std::ranges::find_if(images, [&](const Image& image) {
            return image.file.stem() == file.stem() ||
                   message.find(toUtf8(image.file.filename()) + '\'') != std::string::npos;
        });
    if (found != images.end())
        emit imageChosen(found->id);
}

} // namespace headroom::ui

#include "moc_problem_panel.cpp"

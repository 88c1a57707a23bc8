#include "ui/dataset/problem_panel.h"

#include "engine/commands/dataset/check.h"
#include "engine/core/qt_strings.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/health.h"
#include "engine/text/phrases.h"
#include "ui/dataset/problem_tree.h"
#include "ui/widgets/controls.h"

namespace headroom::ui {

ProblemPanel::ProblemPanel(Document& document, const QList<QAction*>& remedies, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_summary(quietLabel()),
      m_tree(new ProblemTree),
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
    m_summary->setObjectName("problemCount");
    QBoxLayout* buttons = row({});
    for (QAction* remedy : remedies)
        buttons->addWidget(buttonFor(remedy));
    setLayout(column({m_summary, m_tree, m_merge, buttons}));
    m_merge->hide();
    connect(&m_check.task(), &BackgroundTask::progressed, this,
            [this](const QString& activity, int percent) {
                if (percent > 0)
                    m_summary->setText(tr("%1: %L2%").arg(activity).arg(percent));
            });
    layout()->setContentsMargins(8, 8, 8, 8);

    connect(m_tree, &ProblemTree::chosen, this, &ProblemPanel::openImageOf);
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
    m_summary->setText(
        problems.empty()
            ? tr("No problems found.")
            : tr("Problems: %L1. Click one to see it in its image.").arg(problems.size()));
    m_tree->setProblems(std::move(problems));
    offerMerge();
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

void ProblemPanel::openImageOf(const Problem& problem)
{
    const std::vector<Image>& images = m_document.dataset().images;
    auto found = std::ranges::find(images, problem.image.empty() ? problem.file : problem.image,
                                   &Image::file);
    // Failing that, a label file is named as its image is, or the message quotes it.
    if (found == images.end())
        found = std::ranges::find_if(images, [&problem](const Image& image) {
            return image.file.stem() == problem.file.stem() ||
                   contains(problem.message, '\'' + toUtf8(image.file.filename()) + '\'');
        });
    if (found != images.end())
        emit placeChosen(found->id, problem.place);
}

} // namespace headroom::ui

#include "moc_problem_panel.cpp"

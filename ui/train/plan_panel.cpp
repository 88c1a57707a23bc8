#include "ui/train/plan_panel.h"

#include "ui/train/memory_bar.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <set>

namespace headroom::ui {
namespace {

QString sizeText(Bytes bytes)
{
    return toQString(formatBytes(bytes));
}

QString effectOf(const MemoryOffer& offered)
{
    if (offered.change.empty())
        return toQString(offered.cost) + '.';
    const QString saving = offered.saving >= 0 ? PlanPanel::tr("Saves %1. %2.")
                                               : PlanPanel::tr("Uses %1 more memory. %2.");
    return saving.arg(sizeText(std::abs(offered.saving)), toQString(offered.cost));
}

} // namespace

PlanPanel::PlanPanel(QWidget* parent)
    : QWidget(parent),
      m_headline(shrinkable(headingLabel({}, 1.1))),
      m_message(plainLabel()),
      m_bar(new MemoryBar),
      m_undoButton(button("undoReduction", tr("Undo"), this,
                          [this] {
                              const Overrides before = m_undo.back();
                              m_undo.pop_back();
                              withdraw();
                              emit changeWanted(before);
                          })),
      m_suggestions(widgetWith(row({headingLabel(tr("Try:"), 1), {}}))),
      m_answer(std::bind_front(&PlanPanel::present, this),
               std::bind_front(&PlanPanel::showProblem, this))
{
    m_message->setWordWrap(true);
    m_undoButton->setToolTip(tr("Undo the last change made with the buttons below"));
    setLayout(column(
        {row({{m_headline, 1}, m_undoButton}), m_bar, m_message, m_suggestions,
         row({{makeOffer("reduceBatch", tr("Reduce &batch"), &PlanPreview::batch), 1},
              {makeOffer("reduceResolution", tr("Reduce reso&lution"), &PlanPreview::resolution),
               1},
              {makeOffer("fit", tr("Fit to &my memory"), &PlanPreview::fit), 1}})}));
    connect(&m_answer.task(), &BackgroundTask::progressed, this,
            [this](const QString& activity) { m_headline->setText(activity + "…"); });
    showProblem({});
}

QLayout* PlanPanel::makeOffer(const char* name, const QString& text,
                              MemoryOffer PlanPreview::* offered)
{
    const Offer& offer = m_offers.emplace_back(
        offered,
        button(name, text, this, [this, offered] { choose(((*m_preview).*offered).change); }),
        quietLabel());
    offer.effect->setWordWrap(true);
    offer.effect->setAlignment(Qt::AlignTop | Qt::AlignHCenter);
    offer.effect->setMinimumHeight(2 * fontMetrics().height());
    QBoxLayout* stack = column({offer.button, {offer.effect, 1}});
    stack->setSpacing(2);
    return stack;
}

void PlanPanel::ask(LatestAnswer<PlanPreview>::Question question, bool isLive)
{
    m_isLive = isLive;
    withdraw();
    m_answer.ask(std::move(question));
}

void PlanPanel::suspend()
{
    m_answer.cancel();
    setEnabled(false);
}

void PlanPanel::startAfresh()
{
    m_undo.clear();
    m_undoButton->setEnabled(false);
}

void PlanPanel::withdraw()
{
    m_preview.reset();
    for (const Offer& offer : m_offers)
        offer.button->setEnabled(false);
    m_suggestions->setEnabled(false);
    m_undoButton->setEnabled(!m_undo.empty());
}

void PlanPanel::showProblem(const QString& message)
{
    m_answer.cancel();
    withdraw();
    m_headline->setText(tr("No plan yet"));
    m_message->setText(message);
    m_message->show();
    m_bar->setForecast({}, 0);
    m_suggestions->hide();
    for (const Offer& offer : m_offers)
        offer.effect->clear();
}

void PlanPanel::present(PlanPreview preview)
{
    const FitAssessment& assessment = m_preview.emplace(std::move(preview)).assessment;
    const QString how = toQString(describe(assessment.plan));
    if (!assessment.fits)
        m_headline->setText(
            tr("Does not fit: it needs %1, and the budget is %2")
                .arg(sizeText(assessment.minimum), sizeText(assessment.budget.device)));
    else if (m_isLive)
        m_headline->setText(
            tr("This run peaks at %1  ·  %2").arg(sizeText(assessment.forecast.peak.device), how));
    else
        m_headline->setText(tr("Fits: peaks at %1, takes about %2  ·  %3")
                                .arg(sizeText(assessment.forecast.peak.device),
                                     toQString(formatDuration(assessment.forecast.seconds)), how));
    m_bar->setForecast(assessment.forecast.parts, assessment.budget.device);
    // The first sentence of the assessment's message is the headline.
    QStringList remarks{engineText(assessment.modelReason),
                        assessment.hasRemarks ? engineText(assessment.message).section(". ", 1)
                                              : QString(),
                        toQString(m_preview->view.cost)};
    remarks.removeAll(QString());
    m_message->setText(remarks.join(' '));
    m_message->setVisible(!remarks.isEmpty() && !m_isLive);
    presentSuggestions(*m_preview);
    m_offers.back().button->setText(assessment.profile.onCard ? tr("Fit to &my card")
                                                              : tr("Fit to &my memory"));
    for (const auto& [offered, control, effect] : m_offers) {
        control->setEnabled(!((*m_preview).*offered).change.empty());
        effect->setText(effectOf((*m_preview).*offered));
        control->setAccessibleDescription(effect->text());
    }
}

void PlanPanel::presentSuggestions(const PlanPreview& preview)
{
    qDeleteAll(m_suggestions->findChildren<QPushButton*>());
    auto* line = static_cast<QBoxLayout*>(m_suggestions->layout());
    std::set<Overrides> offered;
    const auto add = [&](const Overrides& change, const QString& tip) {
        if (change.empty() || !offered.insert(change).second)
            return;
        QPushButton* offer = button("suggestion", toQString(describeChange(change)), this,
                                    [this, change] { choose(change); });
        offer->setToolTip(tip);
        offer->setMinimumWidth(digitsWidth(8));
        line->insertWidget(line->count() - 1, offer);
    };
    for (const FitSuggestion& suggestion : preview.assessment.suggestions)
        add(suggestion.change(), tr("With this change, memory peaks at %1; %2.")
                                     .arg(sizeText(suggestion.peak), toQString(suggestion.cost)));
    add(preview.view.change, toQString(preview.view.cost));
    m_suggestions->setEnabled(true);
    m_suggestions->setVisible(!offered.empty() && !m_isLive);
}

void PlanPanel::choose(const Overrides& change)
{
    Overrides& before = m_undo.emplace_back();
    for (const auto& [key, value] : change)
        before[key] = optionNamed(key).get(m_preview->settings);
    emit changeWanted(change);
    withdraw(); // Last, since `change` belongs to the preview.
}

} // namespace headroom::ui

#include "moc_plan_panel.cpp"

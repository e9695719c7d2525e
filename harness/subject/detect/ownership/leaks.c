// leaks.c: reports objects that were never freed, and threads that were never joined.
#include "subject/detect/ownership/leaks.h"

#include "subject/detect/ownership/lost.h"
#include "subject/detect/ownership/reach.h"
#include "subject/run/site.h"

bool rtk_leaks_report_objects(void) {
    uint32_t node = 1, count = rtk_node_count();
    while (node < count && !rtk_node_counts(node)) node++;
    if (node == count || rtk_run.request->ignored & RTK_VERDICT_BIT(RTK_LEAK)) return false;
    rtk_graph graph = rtk_graph_build(NULL);
    return rtk_lost_report(&graph, NULL);
}

bool rtk_leaks_report_blocks(const rtk_thread *const *threads) {
    const bool *is_held = rtk_reach_survey(threads);
    if (!is_held) return false;
    rtk_graph graph = rtk_graph_build(threads);
    return rtk_lost_report(&graph, is_held);
}

bool rtk_leaks_report_thread(const rtk_thread *thread) {
    rtk_finding_record *finding =
        rtk_finding_open(RTK_LEAK, thread->name, rtk_site_key(thread->started.site));
    if (!finding) return false;
    rtk_finding_say(finding, "the thread '%s' was never joined", rtk_name_text(thread->name));
    rtk_finding_add_site(finding, "started", &thread->started, NULL);
    rtk_finding_send(finding);
    return true;
}

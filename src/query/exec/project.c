/* The stages that evaluate the outputs of a SELECT: projection and aggregation. */
#include "query/exec/stage.h"

enum {
    MAX_SCRATCH_SIZE = 16 * 1024,
};

typedef struct {
    ClnCqlStage stage;
    const ClnCqlSelect *select;
    ClnCqlScope scope;
    ClnArena scratch; /* the arena of @scope, for values that are computed from a row */
    ClnCqlRow out;
} Project;

static void project_init(Project *project, ClnCqlStage stage, const ClnCqlSelect *select,
                         const ClnCqlScope *scope)
{
    guint count = select->n_outputs + select->n_sort_columns;
    *project = (Project){stage,
                         select,
                         {scope->exec, scope->bound, &project->scratch},
                         {.memory = scope->exec->memory},
                         .out = {cln_arena_new(scope->arena, ClnBytes, count)}};
}

static void project_clear(ClnCqlStage *stage)
{
    cln_arena_clear(&((Project *)stage)->scratch);
}

/* Values computed from earlier rows are freed in bulk, once they pass MAX_SCRATCH_SIZE. */
static inline void begin_row(Project *project, const ClnCqlRow *row)
{
    if (project->scratch.size > MAX_SCRATCH_SIZE)
        cln_arena_clear(&project->scratch);
    project->scope.row = row;
}

/* The outputs point at the values of @row, which are not copied. */
static ClnCqlFlow project_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Project *project = (Project *)stage;
    const ClnCqlOutput *outputs = project->select->outputs;
    guint count = project->select->n_outputs + project->select->n_sort_columns;
    ClnBytes *values = project->out.values;
    begin_row(project, row);
    for (guint i = 0; i < count; i++) {
        const ClnCqlExpr *expr = outputs[i].value;
        if (G_LIKELY(expr->kind == CLN_EXPR_COLUMN))
            values[i] = row->values[expr->column->ordinal];
        else if (expr->kind == CLN_EXPR_WRITETIME || expr->kind == CLN_EXPR_TTL)
            values[i] = cln_cql_liveness_of(expr, row);
        else if (!cln_cql_evaluate(expr, &project->scope, &values[i], error))
            return CLN_CQL_FAILED;
    }
    return cln_cql_push(stage->next, &project->out, error);
}

ClnCqlStage *cln_cql_project_stage(const ClnCqlSelect *select, const ClnCqlScope *scope)
{
    Project *project = cln_arena_new(scope->arena, Project, 1);
    project_init(project, (ClnCqlStage){project_push, NULL, project_clear}, select, scope);
    return &project->stage;
}

/* Aggregation. All rows form one group. */

typedef struct {
    Project project;
    ClnCqlAccumulator *states; /* one for each output */
    gboolean has_rows;
} Aggregation;

static ClnCqlFlow aggregate_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Aggregation *group = (Aggregation *)stage;
    const ClnCqlSelect *select = group->project.select;
    begin_row(&group->project, row);
    for (guint i = 0; i < select->n_outputs; i++) {
        const ClnCqlOutput *output = &select->outputs[i];
        ClnCqlAccumulator *state = &group->states[i];
        ClnBytes value = CLN_EMPTY;
        if (!output->aggregate && group->has_rows)
            continue;
        if (output->value && !cln_cql_evaluate(output->value, &group->project.scope, &value, error))
            return CLN_CQL_FAILED;
        if (!value.data)
            continue;
        if (!output->aggregate && !cln_reservation_reserve(group->project.scratch.memory,
                                                           &state->value, value.len, error))
            return CLN_CQL_FAILED;
        if (!output->aggregate)
            cln_buffer_set(&state->value, value);
        else if (output->aggregate->add)
            output->aggregate->add(state, output->value ? output->value->type : NULL, value);
        state->count++;
    }
    group->has_rows = TRUE;
    return CLN_CQL_CONTINUE;
}

/* Pushes the group's one row, even if the group is empty. */
static gboolean aggregate_finish(ClnCqlStage *stage, GError **error)
{
    Aggregation *group = (Aggregation *)stage;
    const ClnCqlSelect *select = group->project.select;
    ClnBytes *values = group->project.out.values;
    for (guint i = 0; i < select->n_outputs; i++) {
        ClnCqlAccumulator *state = &group->states[i];
        if (select->outputs[i].aggregate)
            values[i] = select->outputs[i].aggregate->finish(state);
        else
            values[i] = state->count ? cln_buffer_bytes(&state->value) : CLN_ABSENT;
    }
    return cln_cql_push(stage->next, &group->project.out, error) != CLN_CQL_FAILED;
}

static void aggregate_clear(ClnCqlStage *stage)
{
    Aggregation *group = (Aggregation *)stage;
    for (guint i = 0; i < group->project.select->n_outputs; i++)
        cln_buffer_clear(&group->states[i].value);
    project_clear(stage);
}

ClnCqlStage *cln_cql_aggregate_stage(const ClnCqlSelect *select, const ClnCqlScope *scope)
{
    Aggregation *group = cln_arena_new(scope->arena, Aggregation, 1);
    project_init(&group->project, (ClnCqlStage){aggregate_push, aggregate_finish, aggregate_clear},
                 select, scope);
    group->states = cln_arena_new(scope->arena, ClnCqlAccumulator, select->n_outputs);
    return &group->project.stage;
}

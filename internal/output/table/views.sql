
-- A title or a name as Markdown that shows it as it is.
CREATE OR REPLACE MACRO markdown_literal(line) AS
  regexp_replace(regexp_replace(regexp_replace(line, '\s+', ' ', 'g'),
    '[\\`*_\[\]<~$]|&#?\w+;|#+ ?$', '\\\0', 'g'), '([\pL\pN])\\_([\pL\pN])', '\1_\2', 'g');

-- A row for each captured thread, with its posts in order.
CREATE OR REPLACE VIEW documents AS
SELECT t.thread_id, t.site, t.board_id, b.name AS board, t.url, t.title, t.lang,
       p.posts, p.authors, p.first_posted_at, p.last_posted_at, p.confidence,
       t.has_opening, t.complete, p.text,
       coalesce('# ' || markdown_literal(t.title) || E'\n\n', '') || p.markdown AS markdown,
       t.license, t.opt_out, t.fingerprint, s.quality
FROM threads t
JOIN (SELECT thread_id, count(*) AS posts, count(DISTINCT author) AS authors,
             min(posted_at) AS first_posted_at, max(posted_at) AS last_posted_at,
             avg(confidence) AS confidence,
             string_agg(text, E'\n\n' ORDER BY position) AS text,
             string_agg(coalesce('## ' || markdown_literal(author), '***') || E'\n\n' || markdown, E'\n\n' ORDER BY position) AS markdown
      FROM posts GROUP BY thread_id) p USING (thread_id)
LEFT JOIN boards b ON b.board_id = t.board_id
LEFT JOIN sites s ON s.site = t.site AND s.base_path = coalesce(t.base_path, '');

-- A row for each answer, on a Q&A site or in a thread with an accepted post.
CREATE OR REPLACE VIEW qa AS
WITH replies AS (
  SELECT p.*, t.url, t.title, t.lang AS thread_lang, t.license, s.kind IS NOT DISTINCT FROM 'qa' AS on_qa_site,
         p.position = 1 AND p.is_opening IS NOT FALSE AS is_question,
         -- An answer that quotes another is no comment on it.
         if(on_qa_site AND len(p.quotes) > 0, NULL, p.reply_to) AS parent
  FROM posts p JOIN threads t USING (thread_id)
  LEFT JOIN sites s ON s.site = t.site AND s.base_path = coalesce(t.base_path, '')
  WHERE on_qa_site OR thread_id IN (SELECT thread_id FROM posts WHERE is_accepted))
SELECT a.thread_id, a.post_id, a.site, a.url, a.title, q.markdown AS question, a.markdown AS answer,
       a.score, a.is_accepted, a.thread_lang AS lang, a.license
FROM replies a
LEFT JOIN replies q ON q.thread_id = a.thread_id AND q.is_question
WHERE NOT a.is_question AND (a.is_accepted OR a.parent IS NULL OR a.parent = q.post_id
  -- On a Q&A site, comments on the question cannot be accepted, or stand before the answers.
  AND NOT (a.on_qa_site AND (a.is_accepted IS NULL AND q.is_accepted IS NOT NULL
    OR EXISTS (FROM replies later WHERE later.thread_id = a.thread_id AND later.position > a.position AND later.parent IS NULL))));

import { getAnnouncement, listUnread } from "../api/notifications.js";
import { useQuery } from "../hooks.js";

export function Notifications() {
  const unread = useQuery(listUnread);
  const announcement = useQuery(getAnnouncement);
  return (
    <aside aria-label="Notifications">
      {announcement.data && <p>{announcement.data.text}</p>}
      <p>
        {unread.data?.length ?? 0} unread.{" "}
        <a href="/api/notifications/read-all">Mark all as read</a>
      </p>
    </aside>
  );
}
